// Makers of one kind of thing, by name. Each source file adds its own, so that
// nothing else needs to list them.
#ifndef GPDERIV_SUPPORT_REGISTRY_H_
#define GPDERIV_SUPPORT_REGISTRY_H_

#include <map>
#include <memory>
#include <stdexcept>
#include <string>

namespace gpderiv {

template <class Base, class... Arguments>
class Registry {
 public:
  template <class Derived>
  static bool add(const char* name) {
    makers()[name] = [](const Arguments&... arguments) {
      return std::unique_ptr<Base>(new Derived(arguments...));
    };
    return true;
  }

  static std::unique_ptr<Base> make(const std::string& name,
                                    const Arguments&... arguments) {
    const auto found = makers().find(name);
    if (found == makers().end()) {
      throw std::invalid_argument(
          "The model is damaged: it names a part that does not exist.");
    }
    return found->second(arguments...);
  }

 private:
  using Maker = std::unique_ptr<Base> (*)(const Arguments&...);
  static std::map<std::string, Maker>& makers() {
    static std::map<std::string, Maker> known;
    return known;
  }
};

}  // namespace gpderiv

#endif  // GPDERIV_SUPPORT_REGISTRY_H_
