#include "inference/long_series.h"

#include "inference/fold.h"
#include "inference/readings.h"

namespace gpderiv {
namespace {

// The curve, with the noise of an evaluation folded in; null if that is wrong.
std::unique_ptr<Candidate> fit_folded(const Context& context,
                                      const Engine& engine,
                                      const NoiseTerm& term, const Series& rows,
                                      const Evaluation& noise,
                                      const Pilot* pilot,
                                      const Candidate* guide) {
  // Scans keep to bins of many times the noise's memory.
  constexpr double kMemoriesInBin = 40;
  const Scales& scales = context.scales;
  std::optional<Data> data = fold(context, rows, noise, pilot);
  if (!data) return nullptr;
  for (const Block& block : noise.hyper.noise) {
    const double bins =
        scales.span[0] /
        (kMemoriesInBin * std::max(block.timescale, scales.spacing));
    data->scan_level =
        std::min(data->scan_level, std::clamp(std::ilogb(bins), 3, 7));
  }
  auto curve = std::make_unique<Candidate>(context, engine, term, *data);
  guide ? curve->track(*guide) : curve->search();
  if (curve->modes.empty() ||
      !(folding_error(scales, curve->modes.front()) < context.model.tol))
    return nullptr;
  return curve;
}

// The pilot is of rows so far apart that their noise is white, and the noise is
// a sketch's.
std::unique_ptr<Candidate> fit_roughly(const Context& context,
                                       const Engine& engine, const Engine& bare,
                                       const NoiseTerm& term,
                                       const Series& rows,
                                       std::vector<Mode>& noise) {
  constexpr Index kFewRows = 200;
  const NoiseTerm white(context.scales);
  Candidate sparse(
      context, engine, white,
      unreduced(context, thin(rows, kFewRows + 10 * rows.columns())));
  sparse.haste = 0.1;
  sparse.search();
  if (sparse.modes.empty() || sparse.modes.front().df > kFewRows / 6.0)
    return nullptr;
  const Mode& first = sparse.modes.front();
  const Sketch sketch(rows, context.scales, *bare.kernel,
                      {0, context.scales.span, first.at.hyper.noise},
                      std::nullopt, Vector(),
                      leave_out_by_pilot(sparse, first, rows).scores);
  Candidate guess(context, bare, term, sketched(sparse.data(), sketch));
  guess.search();
  noise = guess.modes;
  if (noise.empty()) return nullptr;
  const Pilot pilot(sparse, first);
  return fit_folded(context, engine, term, rows, noise.front().at, &pilot,
                    nullptr);
}

}  // namespace

// The second fit of each is exact, but that the pilot takes up as much of the
// noise as the curve has degrees of freedom.
FittedApart fit_apart(const Context& context, const Engine& engine,
                      const NoiseTerm& term, const Series& rows) {
  const Model& model = context.model;
  if (!model.bayes || !model.lambda.free() ||
      model.tol * rows.rows() < (term.is_white() ? 10 : 40) ||
      !Sketch::serves(rows) || rows.remainder.rows > 0 ||
      rows.trend.size() > rows.trend.monomials())
    return {};
  const Engine bare({"none", {}, {}, {}}, rows.trend.frame, SolverChoice::kAuto,
                    false);
  std::vector<Mode> guesses;
  const std::unique_ptr<Candidate> rough =
      fit_roughly(context, engine, bare, term, rows, guesses);
  if (!rough) return {};
  const Pilot pilot(*rough, rough->modes.front());
  Candidate noise(context, bare, term,
                  unreduced(context, pilot.residuals(rows)));
  // The more rows, the less a given shortfall in the likelihood moves the
  // noise.
  noise.haste = std::min(square(model.tol) * rows.rows() / 10, 1.0);
  noise.ascend(
      {guesses.front().peak.at, -kInfinity, guesses.front().peak.curvature});
  if (noise.modes.empty()) return {};
  const Mode& held = noise.modes.front();
  FittedApart result{
      fit_folded(context, engine, term, rows, held.at, &pilot, rough.get())};
  if (!result.candidate) return {};
  const Mode& mode = result.candidate->modes.front();
  result.noise_doubt =
      noise.space().size() > 0
          ? noise_doubt(context, noise, held, bandwidth(context.scales, mode))
          : 2 / rows.rows();
  if (!((mode.df + 2) * result.noise_doubt / 4 < model.tol)) return {};
  result.candidate->add_log_volume(held.log_evidence - held.at.log_likelihood);
  return result;
}

}  // namespace gpderiv
