#include "inference/weights.h"

namespace gpderiv {
namespace {

// There is something to shape if correlation is clear, or if under white noise
// the curve has so many degrees of freedom that some may be noise.
constexpr Window kClearCorrelation{3, 12};
constexpr Window kManyWiggles{22, 30};
// Of a model's evidence over the best of all.
constexpr Window kInContention{1e-5, 1e-4};

double best_before(const std::vector<Showing>& showings, Rank rank) {
  double best = -kInfinity;
  for (const Showing& each : showings) {
    if (each.standing.rank < rank && each.standing.sets_bar)
      best = std::max(best, each.log_evidence);
  }
  return best;
}

double eligibility(const std::vector<Showing>& showings, Rank rank) {
  if (rank != Rank::kShaped) return 1;
  for (const Showing& each : showings) {
    if (each.standing.rank != Rank::kIndependent) continue;
    if (each.log_evidence == -kInfinity) return 1;
    return std::max(
        kClearCorrelation(best_before(showings, rank) - each.log_evidence),
        kManyWiggles(std::log(each.df)));
  }
  return 1;
}

}  // namespace

std::vector<double> noise_priors(const std::vector<Showing>& showings) {
  std::vector<double> priors;
  double best = -kInfinity;
  for (const Showing& each : showings) {
    const Standing& standing = each.standing;
    const double lead =
        each.log_evidence - best_before(showings, standing.rank);
    priors.push_back(standing.odds * eligibility(showings, standing.rank) *
                     standing.window(lead));
    best = std::max(best, each.log_evidence + std::log(priors.back()));
  }
  for (std::size_t k = 0; k < priors.size(); ++k) {
    priors[k] *= kInContention(showings[k].log_evidence - best);
  }
  return priors;
}

double log_evidence_bar(const std::vector<Showing>& showings,
                        const Standing& standing) {
  if (eligibility(showings, standing.rank) == 0) return kInfinity;
  double bar =
      best_before(showings, standing.rank) + std::log(standing.window.shut);
  for (const Showing& each : showings) {
    bar = std::max(bar, each.log_evidence + std::log(kInContention.shut));
  }
  return bar;
}

}  // namespace gpderiv
