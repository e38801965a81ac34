// The posterior at the places asked for, as a Markov chain that runs backwards.
#ifndef GPDERIV_SOLVERS_STATESPACE_LINKS_H_
#define GPDERIV_SOLVERS_STATESPACE_LINKS_H_

#include <memory>
#include <vector>

#include "solvers/statespace/process.h"

namespace gpderiv::statespace {

// Sites gathered by place, in order of x.
struct Stops {
  explicit Stops(const Sites& sites);
  Index size() const { return static_cast<Index>(places.size()); }

  std::vector<double> places;
  std::vector<Index> first;  // Into `site` and `order`; one more than places.
  std::vector<Index> site;
  std::vector<int> order;
};

// Given all the data, state[q] = offset + gain state[q + 1] + a noise whose
// covariance is `spread`. The last gain is zero. Matrices are stored by rows,
// and `offset` has a row for each column of the series.
struct Links {
  Index states = 0;
  Index columns = 0;
  std::vector<Lanes> storage;

  Index stride() const { return states * (2 * states + columns); }
  Lanes* gain(Index q) { return storage.data() + q * stride(); }
  Lanes* spread(Index q) { return gain(q) + states * states; }
  Lanes* offset(Index q) { return spread(q) + states * states; }
};

// The joint law in one lane, in time linear in the number of stops.
std::unique_ptr<Joint> make_chain(std::shared_ptr<const Stops> stops,
                                  std::shared_ptr<Links> links,
                                  const Process& process, int lane,
                                  Matrix means);

}  // namespace gpderiv::statespace

#endif  // GPDERIV_SOLVERS_STATESPACE_LINKS_H_
