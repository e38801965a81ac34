// The Markov form of the prior and the noise, in lanes. The state is in parts:
// the curve's, and then one for each block of the noise.
//
// In time s = rate x, a part's states are g_k = (D + damping)^k f. Then
// g_k' = g_(k+1) - damping g_k, so a step h has the triangular transition
//   A_ij = exp(-damping h) h^(j - i) / (j - i)!
// and, with a = order - 1 - i and b = order - 1 - j, the process noise
//   Q_ij = intensity int_0^h exp(-2 damping s) s^(a + b) ds / (a! b!).
// A cyclic part is two AR(1) states that each step also rotates.
#ifndef GPDERIV_SOLVERS_STATESPACE_PROCESS_H_
#define GPDERIV_SOLVERS_STATESPACE_PROCESS_H_

#include <algorithm>
#include <array>

#include "solvers/solver.h"
#include "support/lanes.h"

// A loop over states. Files that fix the sizes have it unrolled. Clang does as
// well unasked, and compiles several times faster.
#if defined(GPDERIV_FIXED_SIZES) && !defined(__clang__)
#define FOR_STATES _Pragma("GCC unroll 20") for
#else
#define FOR_STATES for
#endif

namespace gpderiv::statespace {

inline constexpr int kMaxParts = 1 + Noise::kMaxStates;

struct Part {
  int states = 0;
  bool damped = true;
  bool cyclic = false;
  Lanes variance = 0;
  Lanes intensity = 0;
  Lanes rate = 0;
  Lanes frequency = 0;
};

// Up to four hyperparameter values; spare lanes repeat the last.
struct Process {
  Process(const Markov& markov, const Hyper* first, std::size_t count);

  bool warped() const { return warps[0] != nullptr; }
  // The curve's clock at x. `cell` is a guess at the warp's cell, and is set.
  GPDERIV_INLINE Lanes clock(double x, Index& cell) const {
    cell = warps[0]->splines().cell_of(x, cell);
    return Lanes::Values{warps[0]->at(x, cell), warps[1]->at(x, cell),
                         warps[2]->at(x, cell), warps[3]->at(x, cell)};
  }
  // The weights of f and its derivatives in s, in its derivative in x.
  void chain_rule(double x, int order, Lanes* weights) const;

  Markov markov;
  const Noise& noise;  // For its shape.
  int count;
  std::array<Part, kMaxParts> parts;
  Lanes white;
  std::array<const Warp*, kLanes> warps;
};

// A curve, and `Blocks` alike blocks of noise. If `Cyclic`, the first is
// instead a cyclic one.
template <int Order, int Blocks, int BlockStates = 1, bool Cyclic = false>
struct FixedSize {
  static constexpr int order = Order;
  static constexpr int parts = 1 + Blocks;
  static constexpr int states = Order + Blocks * BlockStates + Cyclic;
  static constexpr int kOrder =
      std::max(Order, BlockStates + Cyclic);  // Capacities.
  static constexpr int kParts = parts;
  static constexpr int kStates = std::max(states, 1);

  explicit FixedSize(const Process& /*process*/) {}
  static constexpr int first(int part) {
    return part == 0 ? 0
                     : Order + (part - 1) * BlockStates + (Cyclic && part > 1);
  }
  static constexpr int part_of(int state) {
    return state < Order
               ? 0
               : 1 + std::max(state - Order - Cyclic, 0) / BlockStates;
  }
  static constexpr bool cyclic(int part) { return Cyclic && part == 1; }
  static bool fits(const Process& process) {
    if (process.markov.order != Order || process.count != parts) return false;
    for (int part = 1; part < parts; ++part) {
      if (process.parts[part].states != first(part + 1) - first(part) ||
          process.parts[part].cyclic != cyclic(part))
        return false;
    }
    return true;
  }
};

class AnySize {
 public:
  static constexpr int kOrder = Markov::kMaxOrder;
  static constexpr int kParts = kMaxParts;
  static constexpr int kStates = Markov::kMaxOrder + Noise::kMaxStates;

  explicit AnySize(const Process& process);
  int first(int part) const { return first_[part]; }
  int part_of(int state) const { return part_of_[state]; }
  bool cyclic(int part) const { return cyclic_[part]; }

  int order;
  int parts;
  int states = 0;

 private:
  std::array<int, kParts + 1> first_{};
  std::array<int, kStates> part_of_{};
  std::array<bool, kParts> cyclic_{};
};

}  // namespace gpderiv::statespace

#endif  // GPDERIV_SOLVERS_STATESPACE_PROCESS_H_
