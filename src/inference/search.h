// The search of a model's candidates for their modes. One kernel leads: it is
// fitted with each model of the noise, plainest first, which settles the
// reading and the noise models' weights. The other kernels then follow it, for
// those models that have any.
#ifndef GPDERIV_INFERENCE_SEARCH_H_
#define GPDERIV_INFERENCE_SEARCH_H_

#include <list>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "inference/long_series.h"
#include "inference/warps.h"
#include "inference/weights.h"
#include "posterior/residuals.h"

namespace gpderiv {

struct Entry {
  std::size_t kernel;
  std::size_t noise;
  std::unique_ptr<Candidate> candidate;
  double log_prior;
  double noise_doubt;

  double log_weight() const { return log_prior + candidate->log_evidence(); }
};

enum class Effort {
  kRough,     // Only the first rank of noise that has a mode, and no warp.
  kGlancing,  // As tracking, and only near enough to weigh a proposal.
  kTracking,  // Only what had weight in a guide, from its modes.
  kFull
};

class Search {
 public:
  struct Best {
    const Candidate& candidate;
    const Mode& mode;
  };

  // Searches with the leading kernel. With a `variation`, warps are weighed
  // too. A `guide` has searched like data, and any warp starts from its own.
  // The other arguments must outlive the search.
  Search(const Context& context, const std::vector<Engine>& engines,
         const std::shared_ptr<const Series>& series,
         const Variation* variation, const Search* guide, Effort effort);

  // With the leading kernel.
  Best best() const { return {*best_, *best_mode_}; }
  Best best_unwarped() const { return *likeliest(); }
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
  // Each point against the others, at a mode. The last two answers are kept.
  const LeftOut& left_out(const Best& at, const Series& rows) const;
  void forget_scores() { scores_.clear(); }
  // The cutoff that selects a second reading of the data, or NaN.
  double other_cutoff = kMissing;

 private:
  // A model of the noise, with the leading kernel.
  struct Group {
    std::unique_ptr<NoiseTerm> term;
    std::unique_ptr<Candidate> leader = {};
    Warped warped = {};
    double prior = 0;
    std::optional<double> doubt = {};          // See noise_doubt().
    std::unique_ptr<Candidate> unfolded = {};  // The leader, before a fold.
    NoiseApart apart = {};                     // If the leader was fitted so.

    double log_evidence() const;
    const Candidate& on_rows() const { return unfolded ? *unfolded : *leader; }
  };
  const Engine& choose_leader(const Frame& frame);
  std::vector<Showing> showings() const;
  // Of the unwarped modes, whatever their weight and reading.
  std::optional<Best> likeliest() const;
  void lead(Rank rank);

  void lead_apart(const Search* guide, bool tracking);
  void lead_together(const std::vector<Group*>& chosen);
  std::unique_ptr<Candidate> search(const Group& group,
                                    const Sketch* sketch) const;
  bool is_white_within_bins() const;
  void track(const Search& guide, double haste);
  void lead_all(bool rough);
  Sketch sketch_about(const Best& at) const;
  void look_for_cycle();
  void try_warps(const Variation& variation, const Search* guide, bool tracking,
                 double haste);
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
  // By the value of the mode that each is of.
  mutable std::list<std::pair<double, LeftOut>> scores_;
  std::optional<Sketch> sketch_;
  double anchor_ = kMissing;  // The value of the mode that it is about.
  const Candidate* best_ = nullptr;
  const Mode* best_mode_ = nullptr;
  double log_evidence_ = -kInfinity;
  const Candidate* white_ = nullptr;

  Index features_;
  bool fast_ = false;
  // Set once correlation is so plain that white noise is not worth fitting.
  bool overwhelming_ = false;
  bool reading_matters_ = true;
};

}  // namespace gpderiv

#endif  // GPDERIV_INFERENCE_SEARCH_H_
