// What surrounds each call from R: threads, interrupts and a progress bar.
#ifndef GPDERIV_R_CALL_H_
#define GPDERIV_R_CALL_H_

#include <chrono>
#include <cstdlib>

#include "support/lanes.h"
#include "support/workers.h"
// Last, for it includes Rcpp.
#include "r_convert.h"

namespace gpderiv::r {

// R's text progress bar, which appears once work has lasted two seconds.
class ProgressBar {
 public:
  explicit ProgressBar(double total) : total_(total) {}

  void update(double done) {
    if (total_ == 0 || Time::now() - start_ < std::chrono::seconds(2)) return;
    const Rcpp::Environment utils = Rcpp::Environment::namespace_env("utils");
    if (bar_.isNULL())
      bar_ = Rcpp::Function("txtProgressBar", utils)(Rcpp::Named("style") = 3);
    Rcpp::Function("setTxtProgressBar", utils)(bar_,
                                               std::min(done / total_, 1.0));
  }
  void close() {
    if (bar_.isNULL()) return;
    update(total_);
    Rcpp::Function("close", R_BaseEnv)(bar_);
  }

 private:
  using Time = std::chrono::steady_clock;
  double total_;
  Time::time_point start_ = Time::now();
  Rcpp::RObject bar_;
};

// For as long as a call runs, it can be interrupted.
struct Call {
  explicit Call(int threads = 1, double total = 0)
      : bar(total), workers(threads, [this](double done) {
          // This way, a time limit's error reaches R's handlers as an error.
          Rcpp::unwindProtect([] {
            R_CheckUserInterrupt();
            return R_NilValue;
          });
          bar.update(done);
        }) {
    portable_lanes = std::getenv("GPDERIV_PORTABLE") != nullptr;
  }
  ProgressBar bar;
  Workers workers;
};

}  // namespace gpderiv::r

#endif  // GPDERIV_R_CALL_H_
