// The stored form of what a fit with subjects adds to a posterior.
#include <algorithm>
#include <map>
#include <utility>

#include "r_convert.h"

namespace gpderiv::r {
namespace {

Rcpp::NumericVector to_numbers(const std::vector<Index>& indices) {
  return {indices.begin(), indices.end()};
}

}  // namespace

Rcpp::List write_subjects(const Posterior& posterior) {
  const Deviations& deviations =
      *posterior.supports.front()->pooling->deviations;
  const Series& rows = posterior.members->rows;
  return named_list({{"knots", to_vector(deviations.clock().splines().knots())},
                     {"clock", to_vector(deviations.clock().log_speeds())},
                     {"shapes", to_matrix(deviations.shapes())},
                     {"starts", to_numbers(posterior.members->starts)},
                     {"x", to_matrix(rows.x)},
                     {"values", to_matrix(rows.values)},
                     {"weight", to_vector(rows.weight)},
                     {"known", to_vector(rows.known)}});
}

Rcpp::List write_pooling(const Series& support) {
  const Pooling& pooling = *support.pooling;
  const Spread& spread = pooling.spread;
  return named_list(
      {{"level", Rf_ScalarReal(spread.level)},
       {"slope", Rf_ScalarReal(spread.slope)},
       {"correlation", Rf_ScalarReal(spread.correlation)},
       {"variance", Rf_ScalarReal(spread.variance)},
       {"lengthscale", Rf_ScalarReal(spread.lengthscale)},
       {"size", Rf_ScalarReal(spread.size)},
       {"timing", Rf_ScalarReal(spread.timing)},
       {"white", Rf_ScalarReal(spread.white)},
       {"latent", Rf_ScalarReal(static_cast<double>(support.latent))},
       {"edges", Rcpp::wrap(pooling.nodes.edges)},
       {"firsts", to_numbers(pooling.nodes.firsts)},
       {"shared", Rf_ScalarLogical(pooling.shared ? 1 : 0)}});
}

std::shared_ptr<const Deviations> read_deviations(SEXP stored,
                                                  const Frame& frame) {
  SEXP subjects = field(stored, "subjects");
  if (Rf_isNull(subjects)) return nullptr;
  const std::shared_ptr<const Splines> splines = read_splines(subjects);
  require_intact(splines != nullptr && frame.span.size() == 1);
  const Index size = length_of(subjects, "shapes") / 2;
  require_intact(size >= 4 && size % 2 == 0);
  return std::make_shared<const Deviations>(
      frame,
      Warp(splines, read_matrix(field(subjects, "clock"), splines->size(), 1)),
      read_matrix(field(subjects, "shapes"), size, 2));
}

void read_pooling(SEXP stored, std::shared_ptr<const Deviations> deviations,
                  Series& support) {
  const auto positive = [&](const char* name) {
    return read_vector(stored, name, 1, 0)[0];
  };
  const Spread spread{positive("level"),
                      positive("slope"),
                      read_vector(stored, "correlation", 1, -1, 1)[0],
                      positive("variance"),
                      positive("lengthscale"),
                      positive("size"),
                      positive("timing"),
                      positive("white")};
  Nodes nodes{{support.x.data(), support.x.data() + support.size()},
              read_places(stored, "edges"),
              {}};
  std::vector<double> firsts = read_places(stored, "firsts");
  firsts.push_back(static_cast<double>(support.size()));
  require_intact(firsts.size() == nodes.edges.size() + 1 && firsts[0] == 0 &&
                 support.known.size() > 0);
  for (std::size_t bin = 0; bin < nodes.edges.size(); ++bin) {
    const double count = firsts[bin + 1] - firsts[bin];
    require_intact(count == 1 || count == 4);
    nodes.firsts.push_back(static_cast<Index>(firsts[bin]));
  }
  support.latent = static_cast<Index>(
      read_vector(stored, "latent", 1, 0,
                  static_cast<double>(support.values.rows() - 1))[0]);
  support.pooling = std::make_shared<const Pooling>(
      Pooling{std::move(deviations), spread, std::move(nodes),
              number(field(stored, "shared")) != 0});
}

std::shared_ptr<const Members> read_members(SEXP stored,
                                            const Posterior& posterior,
                                            const std::vector<Index>& chosen) {
  SEXP subjects = field(stored, "subjects");
  const auto starts = numbers(field(subjects, "starts"));
  const auto x = numbers(field(subjects, "x"));
  const auto values = numbers(field(subjects, "values"));
  require_intact(values.rows() == posterior.adjust_terms() + 1 &&
                 values.cols() == x.size());
  const auto members = std::make_shared<Members>();
  std::vector<Index> points;
  for (const Index subject : chosen) {
    require_intact(subject >= 0 && subject < starts.size());
    const double first = starts(std::max<Index>(subject - 1, 0));
    require_intact(first >= 0 && first <= starts(subject) &&
                   starts(subject) <= static_cast<double>(x.size()));
    for (auto i = static_cast<Index>(first);
         i < static_cast<Index>(starts(subject)); ++i) {
      points.push_back(i);
    }
    members->starts.push_back(static_cast<Index>(points.size()));
  }
  const auto count = static_cast<Index>(points.size());
  const auto entries = [&](const char* name) -> Vector {
    const auto all = numbers(field(subjects, name));
    require_intact(all.size() == 0 || all.size() == x.size());
    return Vector::NullaryExpr(all.size() > 0 ? count : 0,
                               [&](Index k) { return all(points[k]); });
  };
  Series& rows = members->rows;
  rows.x = entries("x").transpose();
  rows.weight = entries("weight");
  rows.known = entries("known");
  rows.values.resize(values.rows(), count);
  for (Index k = 0; k < count; ++k) rows.values.col(k) = values.col(points[k]);
  require_intact(rows.x.allFinite());
  return members;
}

void read_subjects(SEXP subject, SEXP stored, const Posterior& posterior,
                   Query& query) {
  const Rcpp::IntegerVector codes(subject);
  require_intact(codes.size() > 0 && query.size() % codes.size() == 0);
  std::map<Index, Index> places;
  std::vector<Index> chosen;
  for (Index site = 0; site < query.size(); ++site) {
    const int code = codes[site % codes.size()];
    if (places.emplace(code, chosen.size()).second) {
      chosen.push_back(code);
    }
    query.subject.push_back(places[code]);
  }
  query.members = read_members(stored, posterior, chosen);
}

}  // namespace gpderiv::r
