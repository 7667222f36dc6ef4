#include "truekeel/study/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "truekeel/core/units.hpp"

namespace truekeel::study {
namespace {

constexpr double tail = 0.025;
constexpr double normal_quantile = 1.959963984540054;

double mean(std::span<const double> samples) {
  return std::accumulate(samples.begin(), samples.end(), 0.0) / static_cast<double>(samples.size());
}

double covariance_of_means(std::span<const double> a, std::span<const double> b) {
  const double mean_a = mean(a);
  const double mean_b = mean(b);
  double sum = 0;
  for (std::size_t i = 0; i < a.size(); ++i) sum += (a[i] - mean_a) * (b[i] - mean_b);
  const auto n = static_cast<double>(a.size());
  return sum / (n * (n - 1));
}

/// Where a rising function reaches `level`, by bisection.
template <class Rising>
double solve(const Rising& rising, double level, double low, double high) {
  for (int i = 0; i < 60; ++i) {
    const double middle = (low + high) / 2;
    (rising(middle) < level ? low : high) = middle;
  }
  return (low + high) / 2;
}

// P(a, x) = x^a e^-x sum over n of x^n / Gamma(a + n + 1)
double gamma_share(double a, double x) {
  double term = 1;
  double sum = 1;
  for (int n = 1; term > 1e-16 * sum; ++n) sum += term *= x / (a + n);
  int sign = 0;
  return std::exp(a * std::log(x) - x - lgamma_r(a + 1, &sign) + std::log(sum));
}

// With t = sqrt(nu) tan(angle), Student's density is proportional to cos(angle)^(nu - 1).
double cosine_power_integral(double power, double angle) {
  constexpr int panels = 200;
  const double h = angle / panels;
  double sum = 0;
  for (int i = 0; i <= 2 * panels; ++i) {
    const int simpson_weight = i == 0 || i == 2 * panels ? 1 : 2 + 2 * (i % 2);
    sum += simpson_weight * std::pow(std::cos(i * h / 2), power);
  }
  return sum * h / 6;
}

}  // namespace

double chi_square_quantile(double probability, double degrees_of_freedom) {
  const double a = degrees_of_freedom / 2;
  const auto share = [&](double x) { return gamma_share(a, x); };
  return 2 * solve(share, probability, 0, a + 12 * std::sqrt(a) + 30);
}

double student_quantile(double probability, double degrees_of_freedom) {
  const double widest = std::min(pi / 2, 12 / std::sqrt(degrees_of_freedom));
  const auto area = [&](double angle) {
    return cosine_power_integral(degrees_of_freedom - 1, angle);
  };
  const double angle = solve(area, (2 * probability - 1) * area(widest), -widest, widest);
  return std::sqrt(degrees_of_freedom) * std::tan(angle);
}

double quantile(std::vector<double> samples, double share) {
  if (samples.empty()) return NAN;
  std::ranges::sort(samples);
  const double position = share * static_cast<double>(samples.size() - 1);
  const auto below = static_cast<std::size_t>(position);
  return std::lerp(samples[below], samples[std::min(below + 1, samples.size() - 1)],
                   position - static_cast<double>(below));
}

Interval mean_interval(std::span<const double> samples) {
  const double centre = mean(samples);
  if (samples.size() < 2) return {centre, NAN, NAN};
  const double reach = student_quantile(1 - tail, static_cast<double>(samples.size() - 1)) *
                       std::sqrt(covariance_of_means(samples, samples));
  return {centre, centre - reach, centre + reach};
}

Interval share_interval(double hits, double trials) {
  const double z2 = square(normal_quantile);
  const double centre = (hits + z2 / 2) / (trials + z2);
  const double reach = std::sqrt(z2 * (hits * (trials - hits) / trials + z2 / 4)) / (trials + z2);
  return {hits / trials, hits == 0 && trials > 0 ? 0 : centre - reach,
          hits == trials && trials > 0 ? 1 : centre + reach};
}

Interval rate_interval(double count, double exposure) {
  const double low = count > 0 ? chi_square_quantile(tail, 2 * count) : 0;
  const double high = chi_square_quantile(1 - tail, 2 * count + 2);
  return {count / exposure, low / (2 * exposure), high / (2 * exposure)};
}

Interval pooled_interval(Metric::Kind kind, std::span<const double> values,
                         std::span<const double> exposures) {
  if (kind == Metric::Kind::mean) return mean_interval(values);
  const double total = std::inner_product(values.begin(), values.end(), exposures.begin(), 0.0);
  const double exposure = std::accumulate(exposures.begin(), exposures.end(), 0.0);
  return kind == Metric::Kind::share ? share_interval(total, exposure)
                                     : rate_interval(std::round(total), exposure);
}

Interval pooled_interval(std::span<const Metric> samples) {
  std::vector<double> values;
  std::vector<double> exposures;
  for (const Metric& sample : samples) {
    values.push_back(sample.value);
    exposures.push_back(sample.exposure);
  }
  return pooled_interval(samples.empty() ? Metric::Kind::mean : samples[0].kind, values, exposures);
}

// The ratios r for which mean(a) - r mean(b) is not significantly different from zero.
Interval ratio_interval(std::span<const double> a, std::span<const double> b) {
  const double ratio = mean(a) / mean(b);
  if (a.size() < 2) return {ratio, NAN, NAN};
  const double t2 = square(student_quantile(1 - tail, static_cast<double>(a.size() - 1)));
  const double bb = square(mean(b)) - t2 * covariance_of_means(b, b);
  const double ab = mean(a) * mean(b) - t2 * covariance_of_means(a, b);
  const double aa = square(mean(a)) - t2 * covariance_of_means(a, a);
  if (bb <= 0) return {ratio, NAN, NAN};
  const double reach = std::sqrt(std::max(0.0, ab * ab - aa * bb));
  return {ratio, (ab - reach) / bb, (ab + reach) / bb};
}

}  // namespace truekeel::study
