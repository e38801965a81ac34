// Noise models are tried from the simplest, each first with the leading kernel.
// One that clearly loses to the simpler gets no weight (Occam's window), so its
// other kernels need not be fitted. The window closes gradually, so that the
// answer does not jump, and it is the same when `tol` is 0 and all are fitted.
#include "inference/contest.h"

#include <cmath>
#include <map>
#include <utility>

#include "support/workers.h"

namespace gpderiv {
namespace {

// 0 up to odds of `shut`, 1 from odds of `open`, and smooth between.
struct Window {
  double shut;
  double open;

  double operator()(double log_odds) const {
    const double t = (log_odds - std::log(shut)) / std::log(open / shut);
    return !(t > 0) ? 0 : t < 1 ? t * t * (3 - 2 * t) : 1;
  }
};

// Missing correlation costs more than allowing for it in vain.
constexpr double kAr1PriorOdds = 1.5;
constexpr Window kAr1OverWhite{0.12, 0.5};
// Long memory needs clear correlation, and then to match AR(1).
constexpr Window kClearCorrelation{3, 12};
constexpr Window kMemoryOverAr1{0.8, 3.2};

class Contest {
 public:
  Contest(const Context& context, const std::vector<Engine>& engines,
          const std::shared_ptr<const Series>& series, bool may_freeze)
      : context_(context),
        model_(context.model),
        engines_(engines),
        data_(make_pyramid(context, series)),
        staged_(model_.has(kWhite) && model_.has(kAr1)),
        screening_(staged_ && model_.tol > 0) {
    for (const NoiseKind kind : model_.noises) {
      const bool correlated = kind == kAr1 || kind == kLongMemory;
      grounds_[kind] = {data_};
      if (correlated) grounds_[kind].level = Pyramid::kExact;
      priors_[kind] = 1;
    }
    if (may_freeze && model_.tol > 0 && series->x.rows() == 1) {
      freezer_.emplace(context, data_);
    }
  }

  Outcome run() {
    const bool suspect = !screening_ || looks_correlated();
    if (suspect) freeze_correlated();
    if (is_open(kWhite) && data_->exact().known.size() > 0) freeze(kWhite);
    if (staged_) try_correlated(suspect);
    for (const NoiseKind kind : {kAr1, kLongMemory}) {
      if (is_open(kind)) enter(kind, 0);
    }
    search_entered();
    for (const NoiseKind kind : model_.noises) {
      for (std::size_t k = 0; is_open(kind) && k < engines_.size(); ++k)
        enter(kind, k);
    }
    search_entered();
    return finish();
  }

 private:
  static constexpr NoiseKind kWhite = NoiseKind::kWhite;
  static constexpr NoiseKind kAr1 = NoiseKind::kAr1;
  static constexpr NoiseKind kLongMemory = NoiseKind::kLongMemory;

  bool is_open(NoiseKind kind) const {
    return model_.has(kind) && (!screening_ || priors_.at(kind) > 0);
  }

  // Correlation that scores less than this cannot pay for its two parameters.
  bool looks_correlated() {
    const double enough =
        std::sqrt(std::log(std::max(context_.rows / 50, 1.0)));
    const bool weighted = freezer_ && is_long(kWhite);
    return (weighted ? freezer_->serial_score() : data_->serial_score()) >
           enough;
  }

  bool is_long(NoiseKind kind) const {
    const Index least = !all_linear(engines_) ? 3000
                        : kind == kWhite      ? 5000
                                              : 10000;
    return data_->exact().size() > least;
  }

  bool freeze(NoiseKind kind) {
    if (!freezer_ || !is_long(kind)) return false;
    const std::optional<Ground> frozen = freezer_->freeze(kind);
    if (frozen) grounds_[kind] = *frozen;
    return frozen.has_value();
  }

  // Frozen AR(1) noise has left white innovations, so long memory has nothing
  // to add, and white noise may be out of reach.
  void freeze_correlated() {
    constexpr double kOutOfReach = 50;
    if (!model_.has(kAr1) || !freeze(kAr1) || !screening_) return;
    priors_[kLongMemory] = 0;
    if (freezer_->gain() > kOutOfReach) priors_[kWhite] = 0;
  }

  void try_correlated(bool suspect) {
    if (!is_open(kWhite)) return;
    for (std::size_t k = 0; k < engines_.size(); ++k) enter(kWhite, k);
    // Nothing is correlated within bins, so the bins can speak for the rest.
    if (!suspect && !may_correlate_between_bins()) {
      priors_[kAr1] = priors_[kLongMemory] = 0;
      return;
    }
    if (!suspect) freeze_correlated();
    enter(kAr1, 0);
    search_entered();
    const double log_odds = leading(kAr1) - leading(kWhite);
    priors_[kAr1] = kAr1PriorOdds * kAr1OverWhite(log_odds);
    priors_[kLongMemory] *= kClearCorrelation(log_odds);
    if (!is_open(kLongMemory)) return;
    for (std::size_t k = 1; k < engines_.size(); ++k) enter(kAr1, k);
    enter(kLongMemory, 0);
    if (screening_) {
      entered_.at({kLongMemory, 0})
          ->give_up_below(leading(kAr1) + std::log(kMemoryOverAr1.shut));
    }
    search_entered();
    priors_[kLongMemory] *=
        kMemoryOverAr1(leading(kLongMemory) - leading(kAr1));
  }

  bool may_correlate_between_bins() {
    // How far short, in log units, the evidence on bins can fall.
    constexpr double kTrialError = 2.4;
    if (grounds_[kWhite].noise) return false;
    trial_ = make(kAr1, 0, {data_, data_->start()});
    search_entered();
    const double log_odds = trial_->log_evidence - leading(kWhite);
    trial_.reset();
    // It falls further short for a curve that turns within a few bins.
    const double length = entered_.at({kWhite, 0})->peak().lengthscale[0];
    const double coarseness = 2 * data_->width(data_->start()) / length;
    return kAr1OverWhite(log_odds +
                         kTrialError * std::max(1.0, square(coarseness))) > 0;
  }

  std::unique_ptr<Candidate> make(NoiseKind kind, std::size_t kernel,
                                  const Ground& ground) {
    auto candidate = std::make_unique<Candidate>(
        context_, engines_[kernel], model_.kernels[kernel], kind, ground);
    waiting_.push_back(candidate.get());
    return candidate;
  }

  void enter(NoiseKind kind, std::size_t kernel) {
    std::unique_ptr<Candidate>& slot = entered_[{kind, kernel}];
    if (slot) return;
    slot = make(kind, kernel, grounds_[kind]);
    if (kernel > 0 && kind != kWhite) slot->follow(*entered_.at({kind, 0}));
  }

  double leading(NoiseKind kind) {
    return entered_.at({kind, 0})->log_evidence;
  }

  // The dearest go first, which shares the work more evenly. The first search
  // and the finish each count for half of the progress.
  template <class Work>
  void run_each(std::vector<Candidate*> candidates, const Work& work) {
    const auto cost = [](const Candidate* candidate) {
      return std::make_pair(candidate->kind(),
                            candidate->engine().kernel->smoothness());
    };
    std::stable_sort(candidates.begin(), candidates.end(),
                     [&](auto* a, auto* b) { return cost(a) > cost(b); });
    const auto all =
        static_cast<double>(engines_.size() * model_.noises.size());
    for_each_task(candidates.size(), all_linear(engines_), [&](std::size_t i) {
      work(*candidates[i]);
      add_progress(0.5 / all);
    });
  }

  void search_entered() {
    run_each(std::exchange(waiting_, {}),
             [](Candidate& each) { each.search(); });
  }

  Outcome finish() {
    Outcome outcome;
    std::vector<Candidate*> candidates;
    double best = -kInfinity;
    for (auto& [key, candidate] : entered_) {
      if (!is_open(key.first)) continue;
      candidates.push_back(candidate.get());
      const double log_prior = std::log(priors_[key.first]);
      outcome.entries.push_back(
          {key.second, std::move(candidate),
           model_.bayes || log_prior == -kInfinity ? log_prior : 0});
      best = std::max(best, outcome.entries.back().log_weight());
    }
    // Laplace's approximation is good enough to rule a candidate out.
    const double least = best + std::log(model_.tol / 1000);
    run_each(candidates, [&](Candidate& each) {
      each.finish(each.log_evidence + std::log(priors_.at(each.kind())) >
                  least);
    });
    for (const NoiseKind kind : model_.noises) {
      if (!is_open(kind)) outcome.screened.push_back(kind);
    }
    return outcome;
  }

  const Context& context_;
  const Model& model_;
  const std::vector<Engine>& engines_;
  std::shared_ptr<Pyramid> data_;
  bool staged_;
  bool screening_;
  std::optional<Freezer> freezer_;
  std::map<NoiseKind, Ground> grounds_;
  std::map<NoiseKind, double> priors_;
  std::map<std::pair<NoiseKind, std::size_t>, std::unique_ptr<Candidate>>
      entered_;
  std::unique_ptr<Candidate> trial_;
  std::vector<Candidate*> waiting_;
};

}  // namespace

Outcome hold_contest(const Context& context, const std::vector<Engine>& engines,
                     const std::shared_ptr<const Series>& series) {
  constexpr Index kNeverFrozen = 3000;
  // Limits on lambda tie the noise to the signal, so it cannot be fitted alone.
  const bool may_freeze =
      series->size() > kNeverFrozen && context.model.lambda.free();
  Outcome outcome = Contest(context, engines, series, may_freeze).run();
  const bool sound = std::all_of(
      outcome.entries.begin(), outcome.entries.end(), [&](const Entry& entry) {
        return stays_frozen(context, *entry.candidate);
      });
  return sound ? std::move(outcome)
               : Contest(context, engines, series, false).run();
}

}  // namespace gpderiv
