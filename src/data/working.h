// The series that a model is fitted to, once its adaptations are applied.
#ifndef GPDERIV_DATA_WORKING_H_
#define GPDERIV_DATA_WORKING_H_

#include <vector>

#include "data/series.h"
#include "model/adaptation.h"

namespace gpderiv {

// Gives sorted rows their pseudo-data, scales and steps.
void adapt_rows(const Adaptation& adaptation, Series& rows);

// The points that the adaptation fits, of `count`; empty for all of them.
std::vector<Index> fitted_points(const Adaptation& adaptation, Index count);

// The stride at which to fit sorted rows.
//
// Smooth noise that is sampled many times a wiggle has a spectrum that falls by
// many powers of ten. A likelihood attends to that fall, which no simple model
// matches, and so misjudges the noise at the low frequencies where the curve
// is. Points half a wiggle apart hold all that the rows say of the curve, and
// their noise is nearly white.
Index oversampling(const Series& series, double cutoff);

}  // namespace gpderiv

#endif  // GPDERIV_DATA_WORKING_H_
