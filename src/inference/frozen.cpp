// With noise covariance R, pilot cubics g, r = y - g and f = g + e,
//   (y - f)'R^-1 (y - f) = r'R^-1 r - 2 e'R^-1 r + e'R^-1 e.
// Where e is smooth beside the noise, e'R^-1 e = sum w e^2 with w = R^-1 1.
// That is the misfit of data g + R^-1 r / w with weights w, up to a constant.
#include "inference/frozen.h"

#include <cmath>
#include <utility>

#include "data/bins.h"
#include "data/serial.h"
#include "inference/stretches.h"
#include "support/algebra.h"

namespace gpderiv {
namespace {

// Pilot bins must span this many time scales of the noise.
constexpr double kTimescalesPerBin = 60;
constexpr double kMisfitScore = 4.5;

// The noise beyond the known errors, by Fisher scoring on differences of y.
double unknown_variance(const Series& series, double guess) {
  constexpr int kSteps = 8;
  const auto y = series.values.row(series.values.rows() - 1);
  const Index stride = 1 + series.size() / 50000;
  for (int step = 0; step < kSteps; ++step) {
    double sum = 0;
    double information = 0;
    for (Index i = 1; i < series.size(); i += stride) {
      const double known = (series.known[i] + series.known[i - 1]) / 2;
      const double weight = 1 / square(known + guess);
      sum += weight * (square(y[i] - y[i - 1]) / 2 - known);
      information += weight;
    }
    guess = std::max(sum / information, guess / 10);
  }
  return guess;
}

// Known errors as weights, with a rough guess at the rest of the noise.
Series weigh_roughly(const Context& context, const Series& series) {
  Series weighted = series;
  const double rest = unknown_variance(series, context.scales.rough);
  weighted.weight = (series.known.array() + rest).inverse();
  weighted.known = Vector();
  return weighted;
}

// y less its adjust terms, with a constant as the only trend.
Series response_of(const Series& residuals, const Vector& response) {
  Series result{residuals.x,      times(response.transpose(), residuals.values),
                residuals.weight, residuals.known,
                residuals.trend,  residuals.remainder};
  result.remainder.gram =
      times(response.transpose(), times(residuals.remainder.gram, response));
  return result;
}

std::unique_ptr<Candidate> fit_noise(const Context& context,
                                     const Engine& alone, NoiseKind kind,
                                     const Ground& ground) {
  auto fit =
      std::make_unique<Candidate>(context, alone, KernelSpec(), kind, ground);
  fit->search();
  fit->finish(false);
  return fit;
}

// The score for correlation that the fitted noise leaves in its innovations.
// They borrow the response's x.
double misfit_score(const Context& context, Series& response,
                    const Hyper& noise, double width) {
  Series innovations{Matrix(),       Matrix(1, response.size()),
                     Vector(),       Vector(),
                     response.trend, response.remainder};
  for_each_stretch(
      response, noise, [&](const Stretch& at, const Precision& precision) {
        innovations.values.middleCols(at.first, at.count) =
            precision.innovations.col(1).segment(at.skip, at.count).transpose();
      });
  innovations.x.swap(response.x);
  const double score = serial_scores(innovations, width, Vector::Ones(1),
                                     context.scales.spacing, width)
                           .either;
  innovations.x.swap(response.x);
  return score;
}

// Turns the residuals of `data` into the frozen series. False if a weight is
// not positive.
bool fold_in(const Series& data, const Evaluation& noise, Series& series) {
  const Index rows = data.values.rows();
  const Whitened whitened =
      Engine().solver->whiten(series, {noise.hyper}).front();
  Remainder remainder = data.remainder;
  if (remainder.rows > 0) {
    remainder.gram /= noise.noise.white;
    remainder.log_det += remainder.rows * std::log(noise.noise.white);
  }
  remainder.gram += whitened.gram.bottomRightCorner(rows, rows);
  Vector weight(data.size());
  for_each_stretch(
      series, noise.hyper, [&](const Stretch& at, const Precision& precision) {
        const auto solved = precision.solved.middleRows(at.skip, at.count);
        weight.segment(at.first, at.count) = solved.col(0);
        const Matrix pulled =
            (solved.col(0).cwiseInverse().asDiagonal() * solved.rightCols(rows))
                .transpose();
        auto values = series.values.middleCols(at.first, at.count);
        values = data.values.middleCols(at.first, at.count) + pulled - values;
        remainder.gram -= outer(pulled * solved.col(0).asDiagonal(), pulled);
      });
  remainder.log_det += whitened.log_det + weight.array().log().sum();
  series.weight = std::move(weight);
  series.known = Vector();
  series.trend = data.trend;
  series.remainder = remainder;
  series.frozen = true;
  return std::isfinite(remainder.log_det) && remainder.gram.allFinite();
}

}  // namespace

std::shared_ptr<Pyramid> make_pyramid(const Context& context,
                                      std::shared_ptr<const Series> series) {
  constexpr double kMostlyDistinct = 0.9;
  if (series->x.rows() == 1 && series->known.size() == 0 &&
      context.scales.distinct <
          kMostlyDistinct * static_cast<double>(series->size())) {
    series = reduce(*series, 0).series;
  }
  return std::make_shared<Pyramid>(series, context.scales.spacing,
                                   context.model.tol > 0);
}

Freezer::Freezer(const Context& context, std::shared_ptr<Pyramid> data)
    : context_(context), data_(std::move(data)), pilot_(data_) {
  if (data_->exact().known.size() == 0) return;
  pilot_ = std::make_shared<Pyramid>(
      std::make_shared<const Series>(weigh_roughly(context, data_->exact())),
      context.scales.spacing, true);
}

// Correlated noise looks white at the scale of wide bins, with the variance of
// what the last halving reveals.
int Freezer::pilot_level(NoiseKind kind) {
  constexpr Index kBinPoints = 200;
  if (kind == NoiseKind::kWhite) return pilot_->start();
  const int finest = std::max(pilot_->level_holding(kBinPoints), 2);
  const Reduction::Loss fine = pilot_->lost_in_all(finest);
  const Reduction::Loss coarse = pilot_->lost_in_all(finest - 1);
  const double variance =
      (coarse.rss - fine.rss) / std::max(coarse.dof - fine.dof, 1.0);
  return std::min(std::max(pilot_->capturing(finest - 1, variance) + 1, 4),
                  finest);
}

Series Freezer::residuals(int level, double& absorbed) const {
  Series result = data_->exact();
  result.trend.degree = 0;
  absorbed = static_cast<double>(result.values.rows()) - 2;
  for_each_bin(pilot_->exact(), pilot_->width(level), [&](const Bin& bin) {
    auto values = result.values.middleCols(bin.first, bin.count);
    if (bin.fit == Bin::Fit::kNone) {
      values.setZero();
    } else {
      values = bin.residuals.topRows(bin.count).transpose();
    }
    absorbed += static_cast<double>(bin.terms());
  });
  return result;
}

std::optional<Ground> Freezer::freeze(NoiseKind kind) {
  constexpr double kMostAbsorbed = 0.1;
  const int level = pilot_level(kind);
  if (pilot_->is_exact(level)) return {};
  Ground ground{nullptr, Pyramid::kExact};
  const auto rest = std::make_shared<Series>(residuals(level, ground.absorbed));
  if (ground.absorbed > kMostAbsorbed * context_.rows) return {};
  const Vector contrast =
      residual_weights(pilot_->at(level).series->remainder.gram);
  const std::shared_ptr<Series> response =
      contrast.size() == 1
          ? rest
          : std::make_shared<Series>(response_of(*rest, contrast));
  ground.pyramid = std::make_shared<Pyramid>(response, 0, false);

  const Engine alone;
  const std::unique_ptr<Candidate> fit =
      fit_noise(context_, alone, kind, ground);
  const Evaluation& best = fit->optimum;
  const double width = pilot_->width(level);
  // The pilot hides some of what the series says of the noise's slow part.
  const double hidden = 8 * std::sqrt(ground.absorbed) * best.setting.memory /
                        context_.scales.extent[0];
  if (best.log_likelihood == -kInfinity ||
      best.setting.memory * kTimescalesPerBin > width ||
      hidden > context_.model.tol) {
    return {};
  }
  if (kind == NoiseKind::kAr1) {
    if (misfit_score(context_, *response, best.hyper, width) > kMisfitScore) {
      return {};
    }
    gain_ = best.log_likelihood -
            fit_noise(context_, alone, NoiseKind::kWhite, ground)
                ->optimum.log_likelihood;
  }
  if (!fold_in(data_->exact(), best, *rest)) return {};
  Ground frozen{make_pyramid(context_, rest)};
  frozen.pyramid->assume(level, 1);
  frozen.noise = best.setting;
  frozen.log_volume =
      context_.model.bayes ? fit->log_evidence - best.log_likelihood : 0;
  return frozen;
}

// The relative error of the weights at frequency w is (w timescale)^2.
bool stays_frozen(const Context& context, const Candidate& candidate) {
  const std::optional<Setting>& noise = candidate.ground().noise;
  const double frequency =
      std::acos(-1.0) * candidate.df / context.scales.extent[0];
  return !noise || square(frequency * noise->memory) < context.model.tol / 2;
}

}  // namespace gpderiv
