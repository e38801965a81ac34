// The search of a model's candidates for their modes. One kernel leads: it is
// fitted with each model of the noise, plainest first, which settles the
// reading and the noise models' weights. The other kernels then follow it, for
// those models that have any.
#ifndef GPDERIV_INFERENCE_SEARCH_H_
#define GPDERIV_INFERENCE_SEARCH_H_

#include <memory>
#include <string>
#include <vector>

#include "inference/screen.h"
#include "inference/warps.h"
#include "inference/weights.h"
#include "posterior/residuals.h"

namespace gpderiv {

struct Entry {
  std::size_t kernel;
  std::size_t noise;
  std::unique_ptr<Candidate> candidate;
  double log_prior;
  bool hold_noise;

  double log_weight() const { return log_prior + candidate->log_evidence(); }
};

class Search {
 public:
  struct Best {
    const Candidate& candidate;
    const Mode& mode;
  };

  // Searches with the leading kernel. With a `variation`, warps are weighed
  // too. A `guide` has searched like data: only the shaped noise that it gave
  // weight is tried, from its modes. The other arguments must outlive the
  // search.
  // A `rough` search stops at the first rank that has a mode.
  Search(const Context& context, const std::vector<Engine>& engines,
         const std::shared_ptr<const Series>& series,
         const Variation* variation, const Search* guide, bool rough);

  // With the leading kernel.
  Best best() const { return {*best_, *best_mode_}; }
  Best best_unwarped() const;
  // Likewise, but for the bare trend.
  double log_evidence() const;
  // The mean over the noise models of a function of their leading noise.
  double average(const std::function<double(const Noise&)>& function) const;
  bool reads_fast() const;
  // Whether a fast signal takes up most of the points, as a tide read every
  // hour does. The rest then cannot judge a point, or show a warp.
  bool is_saturated() const;
  // Fills `entries`.
  void follow();

  const NoiseTerm& term(std::size_t noise) const {
    return *groups_[noise].term;
  }

  bool weighs_readings() const { return reading_matters_; }

  // Every kernel with each noise model that has weight.
  std::vector<Entry> entries;
  // Of the one plain mode, if the search had to check it.
  std::optional<LeftOut> checked;
  // The cutoff that selects a second reading of the data, or NaN.
  double other_cutoff = kMissing;

 private:
  // A model of the noise, with the leading kernel.
  struct Group {
    std::unique_ptr<NoiseTerm> term;
    std::unique_ptr<Candidate> leader = {};
    Warped warped = {};
    double prior = 0;
    std::optional<bool> settled = {};          // Whether the noise may be held.
    std::unique_ptr<Candidate> unfolded = {};  // The leader, before a fold.

    double log_evidence() const;
  };

  const Engine& choose_leader(const Frame& frame);
  std::vector<Showing> showings() const;
  void lead(Rank rank, const Search* guide);
  void try_warps(const Variation& variation);
  bool plain_correlation_serves(const Search* guide);
  void weigh();
  void admit(Candidate& candidate) const;
  void choose_reading();
  void reduce_noise(Group& group) const;
  void enter(std::size_t noise);
  void enter_warped(std::size_t noise);
  void keep_one_reading();

  const Context& context_;
  const std::vector<Engine>& engines_;
  std::optional<Engine> stand_in_;
  const Engine& leader_;
  std::shared_ptr<Pyramid> pyramid_;
  std::vector<Group> groups_;
  std::optional<Screen> screen_;
  const Candidate* best_ = nullptr;
  const Mode* best_mode_ = nullptr;
  double log_evidence_ = -kInfinity;
  const Candidate* white_ = nullptr;
  double white_evidence_ = 0;
  bool fast_ = false;
  bool reading_matters_ = true;
};

}  // namespace gpderiv

#endif  // GPDERIV_INFERENCE_SEARCH_H_
