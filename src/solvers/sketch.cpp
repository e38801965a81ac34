#include "solvers/sketch.h"

#include <algorithm>
#include <cmath>
#include <complex>
#include <unsupported/Eigen/FFT>

namespace gpderiv {
namespace {

struct FrequencyBand {
  double frequency;
  double width;
  double energy;
};

// Appends the bands between two frequencies, of values that are each the sum of
// `stride` points. A long series is cut into segments, and its slowest bands
// come from sums of its values.
void add_bands(const Vector& values, double stride, double lowest,
               double highest, std::vector<FrequencyBand>& bands) {
  constexpr Index kSegment = 4096;
  constexpr Index kSummed = 16;
  constexpr double kRelativeWidth = 0.2;
  constexpr double kWidest = kPi / 20;
  const Index n = values.size();
  if (n > kSegment) {
    const double border = kPi / (4 * kSummed * stride);
    const Eigen::Map<const Matrix> blocks(values.data(), kSummed, n / kSummed);
    add_bands(blocks.colwise().sum(), stride * kSummed, lowest, border, bands);
    lowest = border;
  }
  const Index size = n > kSegment
                         ? kSegment
                         : Index{4} << std::ilogb(static_cast<double>(n - 1));
  Eigen::FFT<double> fft;
  fft.SetFlag(Eigen::FFT<double>::HalfSpectrum);
  Vector padded(size);
  Eigen::VectorXcd transform(size / 2 + 1);
  Vector power = Vector::Zero(transform.size());
  for (Index first = 0; first < n; first += size) {
    const Index count = std::min(size, n - first);
    padded << values.segment(first, count), Vector::Zero(size - count);
    fft.fwd(transform.data(), padded.data(), size);
    power += transform.cwiseAbs2();
  }
  const double step = 2 * kPi / (static_cast<double>(size) * stride);
  const double least = kPi / (static_cast<double>(n) * stride);
  const Index end = std::lround(highest / step);
  for (Index first = std::max<Index>(std::lround(lowest / step), 1);
       first < end;) {
    const double from = static_cast<double>(first) * step;
    const Index count = std::clamp<Index>(
        std::lround(std::max(std::min(kRelativeWidth * from, kWidest), least) /
                    step),
        1, end - first);
    const double width = static_cast<double>(count) * step;
    bands.push_back({from + (width - step) / 2, width,
                     power.segment(first, count).sum() * step / kPi});
    first += count;
  }
}

// The mean gap, but for breaks in the record.
double usual_gap(const Series& rows, double spacing) {
  double sum = spacing;
  double count = 1;
  for (Index i = 1; i < rows.size(); i += 1 + rows.size() / 2000) {
    const double gap = rows.x(0, i) - rows.x(0, i - 1);
    if (gap > 4 * spacing) continue;
    sum += gap;
    ++count;
  }
  return sum / count;
}

}  // namespace

bool Sketch::serves(const Series& series) {
  constexpr Index kLeastPoints = 80;
  return series.size() >= kLeastPoints + 4 * series.columns() &&
         series.x.rows() == 1 && !series.pooling;
}

// The trend takes the lowest frequencies, and the adjust terms a share of all.
Sketch::Sketch(const Series& rows, const Scales& scales, const Kernel& kernel,
               const Hyper& anchor, std::optional<double> peak,
               const Vector& slow, const Vector& fast)
    : markov_(*kernel.markov()),
      gap_(usual_gap(rows, scales.spacing)),
      known_(scales.known),
      white_share_(static_cast<double>(rows.size()) / rows.rows()),
      tied_(rows.remainder.rows > 0) {
  series_.values.resize(1, 0);
  const auto n = static_cast<double>(rows.size());
  double lowest =
      kPi * std::max(static_cast<double>(rows.trend.monomials()) - 0.5, 0.5) /
      n;
  std::vector<FrequencyBand> bands;
  if (slow.size() > 0) {
    const double stride = n / static_cast<double>(slow.size());
    const double border = kPi / (2 * stride);
    add_bands(slow * std::sqrt(stride), stride, lowest, border, bands);

    lowest = border;
  }
  if (fast.size() > 0) add_bands(fast, 1, lowest, kPi, bands);
  while (fast.size() == 0 && lowest < kPi) {
    const double width = std::min(lowest, kPi - lowest);
    bands.push_back({lowest + width / 2, width, n * width / kPi});
    lowest *= 2;
  }
  if (tied_)
    bands.push_back({0, kPi * rows.remainder.rows / n, rows.remainder.rows});
  const auto each = [&](double FrequencyBand::*member) -> Array {
    return Array::NullaryExpr(static_cast<Index>(bands.size()),
                              [&](Index k) { return bands[k].*member; });
  };
  frequencies_ = each(&FrequencyBand::frequency);
  sines_ = (frequencies_ / 2).sin();
  cosines_ = (frequencies_ / 2).cos();
  counts_ = each(&FrequencyBand::width) * n / kPi;
  counts_ *=
      (rows.rows() - static_cast<double>(rows.columns() - 1)) / counts_.sum();
  Array energies = each(&FrequencyBand::energy);
  // A mode has nothing to gain in the noise's level, however the rows' known
  // errors differ from the one that stands for them here.
  if (peak) energies *= dof() / energies.sum();
  const Array own = spectrum(anchor);
  energies_ = own * energies;
  log_det_ = -2 * peak.value_or(0) - dof() * kLogTwoPi - energies.sum() -
             (counts_ * own.log()).sum();
}

// An undamped process has the spectrum of a damped one's tail.
Sketch::Array Sketch::curve_spectrum(const Block& curve) const {
  if (markov_.damped && markov_.order > 0) return spectrum(curve);
  Array result = Array::Zero(frequencies_.size());
  const double rate = markov_.rate / curve.timescale * gap_;
  for (Index k = 0; markov_.order > 0 && k < result.size() - (tied_ ? 1 : 0);
       ++k) {
    result[k] = curve.variance / rate *
                monomial(rate / frequencies_[k], 2 * markov_.order);
  }
  return result;
}

// Of the process as it is sampled. That of AR(1) has a closed form, and a
// smoother one needs only its nearest aliases.
Sketch::Array Sketch::spectrum(const Block& block) const {
  const double rate = block.rate() * gap_;
  Array result;
  if (block.order == 1) {
    const double lost = -std::expm1(-rate);
    const auto about = [&](double turn) {
      return block.variance * lost * (2 - lost) /
             (square(lost) +
              4 * (1 - lost) *
                  (sines_ * std::cos(turn) - cosines_ * std::sin(turn))
                      .square());
    };
    const double turn = block.frequency() * gap_ / 2;
    result = about(turn);
    if (block.cyclic()) result = (result + about(-turn)) / 2;
  } else {
    const double height = block.spectrum(0) / gap_;
    result = frequencies_.unaryExpr([&](double omega) {
      double sum = 0;
      for (const double alias : {omega, 2 * kPi - omega, 2 * kPi + omega}) {
        sum += monomial(square(rate) / (square(rate) + square(alias)),
                        block.order);
        if (rate < 0.1) break;
      }
      return height * sum;
    });
  }
  if (tied_) result[result.size() - 1] = 0;
  return result;
}

Sketch::Array Sketch::spectrum(const Hyper& hyper) const {
  const Noise& noise = hyper.noise;
  Array sum =
      curve_spectrum({markov_.order, hyper.variance, hyper.lengthscale[0]}) +
      (white_share_ * noise.white + noise.independent_part(known_));
  for (const Block& block : noise) {
    sum += square(noise.loading_at(1, known_)) * spectrum(block);
  }
  return sum;
}

Whitened Sketch::whiten(const Array& spectrum) const {
  return {Matrix::Constant(1, 1, (energies_ / spectrum).sum()),
          log_det_ + (counts_ * spectrum.log()).sum()};
}

std::vector<Whitened> Sketch::whiten(const Series& /*series*/,
                                     const Batch& batch) const {
  std::vector<Whitened> results;
  for (const Hyper& hyper : batch) results.push_back(whiten(spectrum(hyper)));
  return results;
}

std::vector<Gradient> Sketch::gradient(const Series& /*series*/,
                                       const Batch& batch,
                                       const Contrasts& contrasts,
                                       bool /*by_row*/) const {
  constexpr double kStep = 1e-7;
  std::vector<Gradient> results(batch.size());
  for (std::size_t i = 0; i < batch.size(); ++i) {
    const Noise& noise = batch[i].noise;
    const Array all = spectrum(batch[i]);
    Whitened whitened = whiten(all);
    const double factor = square(contrasts(i, whitened)(0, 0));
    const Array weights = (counts_ - factor * energies_ / all) / all;
    const auto slopes = [&](const Block& block, const auto& spectrum_of) {
      const Array own = spectrum_of(block);
      const auto in_log_of = [&](double Block::*parameter) {
        Block moved = block;
        moved.*parameter *= 1 + kStep;
        return (weights * (spectrum_of(moved) - own)).sum() / kStep;
      };
      return Gradient::OfBlock{(weights * own).sum(),
                               in_log_of(&Block::timescale),
                               block.cyclic() ? in_log_of(&Block::period) : 0};
    };
    Gradient& result = results[i];
    const Gradient::OfBlock curve =
        slopes({markov_.order, batch[i].variance, batch[i].lengthscale[0]},
               [&](const Block& block) { return curve_spectrum(block); });
    result.log_variance = curve.log_variance;
    result.log_lengthscale = Point::Constant(1, curve.log_timescale);
    result.white = white_share_ * weights.sum();
    for (int k = 0; k < noise.count; ++k) {
      result.blocks[k] =
          slopes(noise.blocks[k], [&](const Block& block) -> Array {
            return square(noise.loading_at(1, known_)) * spectrum(block);
          });
    }
  }
  return results;
}

}  // namespace gpderiv
