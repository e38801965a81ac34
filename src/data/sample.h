// The user's rows, sorted and standardised.
#ifndef GPDERIV_DATA_SAMPLE_H_
#define GPDERIV_DATA_SAMPLE_H_

#include <cstdint>
#include <stdexcept>
#include <vector>

#include "data/series.h"
#include "model/scales.h"

namespace gpderiv {

// A view of the caller's arrays; matrices are stored by columns.
struct Rows {
  Index count = 0;
  Index inputs = 1;
  Index terms = 0;
  const double* x = nullptr;
  const double* y = nullptr;
  const double* se = nullptr;
  const double* adjust = nullptr;
  const double* x_se = nullptr;
  // Of a likelihood.
  const double* offset = nullptr;
  const double* trials = nullptr;
  // Counted from 1, up to `subjects`.
  const double* subject = nullptr;
  Index subjects = 0;
};

// The rows cannot be fitted with this model.
struct Unfittable : std::invalid_argument {
  using std::invalid_argument::invalid_argument;
};

struct Sample {
  Series series;
  double log_det_design = 0;  // log|X'X|
  // The sum of squares of y's rounding errors. Counted as noise, it keeps the
  // likelihood of an exact line finite.
  double rounding = 0;
  // Whether the rows are pseudo-data, whose variances differ by powers of ten.
  bool pseudo = false;
};

// The rows as a series in the user's units, with no terms in its trend.
struct Sorted {
  Series series;
  // The row of each point, if asked for; empty when they were in order.
  std::vector<std::uint32_t> rows;

  Index row_of(Index point) const { return rows.empty() ? point : rows[point]; }
};

Frame frame_of(const Rows& rows);
Sorted sort_rows(const Rows& rows, bool keep_rows);
// Takes the least-squares fit from y, and scales what is left to variance 1.
Sample standardise(Series raw, bool pseudo = false);
void standardise_as(const Standard& standard, Series& series);
// Does so again, to a series that is in the core's units already.
void standardise_further(const Standard& further, Series& series);
// That of the rows which a series of nodes stands for.
Standard standard_of_rows(const Series& nodes);
// One of Scales::scatter, at any lag.
double scatter_at(const Series& series, Index lag, double tie);
// Scales::scatter, for lags up to `longest`; x closer than `tie` are the same.
std::vector<double> scatter_by_lag(const Series& series, double tie,
                                   Index longest);
Scales measure(const Series& series);

}  // namespace gpderiv

#endif  // GPDERIV_DATA_SAMPLE_H_
