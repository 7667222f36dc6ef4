#pragma once

#include <span>

#include "truekeel/core/run.hpp"

namespace truekeel::study {

/// An estimate with its two-sided 95% interval. The bounds are NaN where the data give none.
struct Interval {
  double mean = 0;
  double low = 0;
  double high = 0;
};

/// Student's t.
Interval mean_interval(std::span<const double> samples);
/// Wilson's score interval.
Interval share_interval(double hits, double trials);
/// Garwood's exact Poisson interval for count / exposure.
Interval rate_interval(double count, double exposure);
/// The same metric from many runs, by the interval that suits its kind.
Interval pooled_interval(std::span<const Metric> samples);
Interval pooled_interval(Metric::Kind kind, std::span<const double> values,
                         std::span<const double> exposures);
/// mean(a) / mean(b) from paired samples, by Fieller's theorem.
Interval ratio_interval(std::span<const double> a, std::span<const double> b);

double chi_square_quantile(double probability, double degrees_of_freedom);
double student_quantile(double probability, double degrees_of_freedom);
/// Interpolated between the sorted samples; NaN if there are none.
double quantile(std::vector<double> samples, double share);

}  // namespace truekeel::study
