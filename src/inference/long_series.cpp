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
  int finest = data->scan_level - 2;
  for (const Mode& mode : curve->modes) finest = std::max(finest, mode.level);
  if (!term.is_white()) data->pyramid->forget_rows(finest);
  return curve;
}

// The pilot is of rows so far apart that their noise is white, and the noise is
// a sketch's.
FittedApart fit_roughly(const Context& context, const Engine& engine,
                        const Engine& bare, const NoiseTerm& term,
                        const Series& rows) {
  constexpr Index kFewRows = 200;
  const NoiseTerm white(context.scales);
  Candidate sparse(
      context, engine, white,
      unreduced(context, thin(rows, kFewRows + 10 * rows.columns())));
  sparse.haste = 0.1;
  sparse.search();
  if (sparse.modes.empty() || sparse.modes.front().df > kFewRows / 6.0)
    return {};
  const Mode& first = sparse.modes.front();
  const Sketch sketch(rows, context.scales, *bare.kernel,
                      {0, context.scales.span, first.at.hyper.noise},
                      std::nullopt, Vector(),
                      leave_out_by_pilot(sparse, first, rows).scores);
  auto noise = std::make_unique<Candidate>(context, bare, term,
                                           sketched(sparse.data(), sketch));
  noise->search();
  noise->forget_data();
  if (noise->modes.empty()) return {};
  const Pilot pilot(sparse, first, rows.standard);
  return {fit_folded(context, engine, term, rows, noise->modes.front().at,
                     &pilot, nullptr),
          {nullptr, std::move(noise)}};
}

}  // namespace

// A guide, or else a rough fit, gives the pilot. The fit of each side that
// follows is exact, but that the pilot takes up as much of the noise as the
// curve has degrees of freedom.
FittedApart fit_apart(const Context& context, const Engine& engine,
                      const NoiseTerm& term, const Series& rows,
                      ApartGuide guide) {
  const Model& model = context.model;
  if (!model.bayes || !model.lambda.free() ||
      model.tol * rows.rows() < (term.is_white() ? 10 : 40) ||
      !Sketch::serves(rows) || rows.remainder.rows > 0 ||
      rows.trend.size() > rows.trend.monomials())
    return {};
  auto bare =
      std::make_unique<Engine>(KernelSpec{"none", {}, {}, {}}, rows.trend.frame,
                               SolverChoice::kAuto, false);
  FittedApart rough;
  if (!guide.curve) {
    rough = fit_roughly(context, engine, *bare, term, rows);
    if (!rough.curve) return {};
    guide = {rough.curve.get(), rough.noise.candidate.get()};
  }

  const Mode& guessed = guide.curve->modes.front();
  const Pilot pilot(*guide.curve, guessed, rows.standard);
  auto noise = std::make_unique<Candidate>(
      context, *bare, term, unreduced(context, pilot.residuals(rows)));
  // The more rows, the less a given shortfall in the likelihood moves the
  // noise.
  noise->haste = std::min(square(model.tol) * rows.rows() / 10, 1.0);
  noise->track(*guide.noise);
  if (noise->modes.empty()) return {};
  const Mode& held = noise->modes.front();
  const double doubt = noise->space().size() > 0
                           ? noise_doubt(context, *noise, held,
                                         bandwidth(context.scales, guessed))
                           : 2 / rows.rows();
  noise->forget_data();

  std::unique_ptr<Candidate> curve =
      fit_folded(context, engine, term, rows, held.at, &pilot,
                 guide.tracked ? guide.curve : nullptr);
  if (!curve || !((curve->modes.front().df + 2) * doubt / 4 < model.tol))
    return {};
  curve->add_log_volume(held.log_evidence - held.at.log_likelihood);
  return {std::move(curve), {std::move(bare), std::move(noise)}, doubt};
}

}  // namespace gpderiv
