#include "truekeel/study/identification/identify.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "truekeel/core/error.hpp"
#include "truekeel/core/text.hpp"
#include "truekeel/study/identification/fitter.hpp"

namespace truekeel::study::identification {
namespace {

using Verdict = Finding::Verdict;

constexpr std::size_t least_pieces = 5;
constexpr double good_share = 0.15, rough_share = 0.35;
/// A fit that leaves more of the motion than this unexplained describes some other vehicle.
constexpr double least_r_squared = 0.3;

double seconds_of(const Pieces& pieces) {
  double sum = 0;
  for (const Piece* piece : pieces) sum += piece->seconds();
  return sum;
}

Pieces usable_pieces(std::span<const Dive> dives, std::size_t least) {
  Pieces pieces;
  std::vector<std::string> reasons;
  for (const Dive& dive : dives) {
    for (const Piece& piece : dive.pieces) pieces.push_back(&piece);
    reasons.push_back(dive.name + (dive.omitted.empty() ? ": too short" : ": " + dive.omissions()));
  }
  if (pieces.size() >= least) return pieces;
  throw InputError(
      fmt::format("{}. That leaves {:.0f} s of the {} s or more that are needed; fly the manoeuvre",
                  join(reasons, ". "), seconds_of(pieces), 15 * least));
}

/// The sites of these pieces' dives, and the vehicle's unknowns if asked.
Indices unknowns_of(const Unknowns& unknowns, const Pieces& pieces, bool with_vehicle) {
  std::set<std::size_t> dives;
  for (const Piece* piece : pieces) dives.insert(piece->dive);
  Indices indices;
  for (int i = 0; i < unknowns.count(); ++i) {
    if (unknowns[i].dive ? dives.contains(*unknowns[i].dive) : with_vehicle) indices.push_back(i);
  }
  return indices;
}

/// A third of the pieces take the fit most of the way at a third of the cost.
VecX rough_fit(const Unknowns& unknowns, const Pieces& pieces, const Context& context) {
  if (pieces.size() < 24) return unknowns.start();
  Pieces some;
  for (std::size_t i = 0; i < pieces.size(); i += 3) some.push_back(pieces[i]);
  Fitter fitter(unknowns, some, unknowns.start(), context);
  fitter.solve(unknowns_of(unknowns, some, true));
  return fitter.values();
}

/// Judges every free unknown, and puts those that the logs do not determine back to the file's
/// values, worst first: holding one may settle another that could stand in for it.
void judge(const Unknowns& unknowns, Fitter& fitter, Indices& free,
           std::vector<Finding>& findings) {
  const Guess guess = unknowns.guess(fitter.values());
  for (;;) {
    const VecX widths = fitter.half_widths(free);
    std::optional<int> worst;
    double worst_share = 0;
    for (std::size_t k = 0; k < free.size(); ++k) {
      const int i = free[k];
      const Unknown& unknown = unknowns[i];
      const double value = fitter.values()[i], before = unknowns.start()[i],
                   width = widths[static_cast<int>(k)];
      const double share =
          width / std::max({std::abs(value), unknown.small(guess, fitter.rms_speed()), 1e-12});
      // A loose estimate that has run into its bound is soaking up something else.
      const bool rules_out = std::abs(value - before) > 4 * width && value > unknown.lowest;
      const Verdict verdict = share <= good_share                 ? Verdict::fitted
                              : share <= rough_share || rules_out ? Verdict::rough
                                                                  : Verdict::undetermined;
      findings[i] = {unknown.name,
                     unknown.key,
                     unknown.unit,
                     before,
                     value,
                     std::max(value - width, unknown.lowest),
                     std::min(value + width, unknown.highest),
                     verdict};
      // A site has no value in the file to go back to.
      if (verdict != Verdict::undetermined || unknown.dive || share < worst_share) continue;
      worst = i;
      worst_share = share;
    }
    if (!worst) return;
    // A value that the logs speak against would bias those that can stand in for it.
    Finding& held = findings[*worst];
    const double before = unknowns.start()[*worst];
    const bool is_at_bound = held.value == unknowns[*worst].lowest;
    held.value = is_at_bound ? before : std::clamp(before, held.low, held.high);
    if (held.value != before) held.verdict = Verdict::rough;
    fitter.set(*worst, held.value);
    std::erase(free, *worst);
  }
}

struct Sums {
  double count = 0, squared_error = 0, variation = 0;
};

/// Also lays the first few pieces' misses end to end in `sample`.
std::array<Sums, channels.size()> score(const Pieces& pieces, const Guess& guess,
                                        std::vector<Miss>& sample) {
  std::array<Sums, channels.size()> sums;
  Nanos shown = 0;
  for (const Piece* piece : pieces) {
    const std::vector<Miss> misses = forecast(*piece, guess).misses;
    for (int channel = 0; channel < std::ssize(channels); ++channel) {
      double first = 0, count = 0, sum = 0, squares = 0;
      for (const Miss& miss : misses) {
        if (miss.channel != channel) continue;
        if (count++ == 0) first = miss.measured;
        const double change = channels[channel].unit == "rad" ? wrap_angle(miss.measured - first)
                                                              : miss.measured - first;
        sum += change;
        squares += square(change);
        sums[channel].squared_error += square(miss.error);
      }
      sums[channel].count += count;
      if (count > 0) sums[channel].variation += squares - square(sum) / count;
    }
    if (shown > 100 * nanos_per_second) continue;
    for (const Miss& miss : misses)
      sample.push_back(
          {miss.time - piece->scored_from + shown, miss.channel, miss.measured, miss.error});
    shown += to_nanos(piece->seconds());
  }
  return sums;
}

/// Both vehicles get the sites found with the fitted one.
void check(const Pieces& held_out, const Guess& fitted, const marine::Vehicle& vehicle,
           Identified& result) {
  Guess original = fitted;
  original.vehicle = vehicle;
  original.vehicle.tether.reset();
  const auto before = score(held_out, original, result.sample_before),
             after = score(held_out, fitted, result.sample);
  for (std::size_t i = 0; i < channels.size(); ++i) {
    if (!(after[i].variation > 0)) continue;
    result.checks.push_back({channels[i], std::sqrt(before[i].squared_error / before[i].count),
                             std::sqrt(after[i].squared_error / after[i].count),
                             1 - after[i].squared_error / after[i].variation});
  }
}

void refuse_a_failed_fit(const Identified& result, const std::string& name) {
  if (std::ranges::none_of(result.findings, [](const Finding& finding) {
        return finding.verdict == Verdict::fitted && finding.key.starts_with("hull") &&
               !finding.key.starts_with("hull.centre");
      })) {
    throw InputError(name +
                     ": the motion determines none of the hull's numbers; fly the manoeuvre, and "
                     "check the thrusters' order and directions");
  }
  std::vector<std::string> poor;
  for (const Check& each : result.checks) {
    if (!(each.r_squared >= least_r_squared)) poor.push_back(each.channel.name);
  }
  if (2 * poor.size() > result.checks.size()) {
    throw InputError(name + ": no vehicle with these thrusters explains " + join(poor) +
                     "; check their order and directions");
  }
}

}  // namespace

Identified identify(const marine::Vehicle& vehicle, const std::vector<Dive>& dives,
                    std::size_t fitted_dives, const Context& context) {
  const std::span<const Dive> all(dives);
  Pieces pieces = usable_pieces(all.first(fitted_dives), least_pieces), held_out;
  const bool holds_out_dives = fitted_dives < dives.size();
  if (holds_out_dives) {
    held_out = usable_pieces(all.subspan(fitted_dives), 1);
  } else {
    for (std::size_t i = 4; i < pieces.size(); i += 5)
      held_out.push_back(std::exchange(pieces[i], nullptr));
    std::erase(pieces, nullptr);
  }

  const Unknowns unknowns(vehicle, dives.size());
  Indices free = unknowns_of(unknowns, pieces, true);
  Fitter fitter(unknowns, pieces, rough_fit(unknowns, pieces, context), context);
  std::vector<Finding> findings(unknowns.count());
  for (std::size_t solved_for = 0; solved_for != free.size();) {
    solved_for = free.size();
    fitter.solve(free);
    judge(unknowns, fitter, free, findings);
  }

  Identified result{unknowns.guess(fitter.values()).vehicle};
  result.vehicle.tether = vehicle.tether;
  for (int i = 0; i < unknowns.count(); ++i) {
    Finding& finding = findings[i];
    if (finding.name.empty()) continue;
    if (unknowns[i].dive && fitted_dives > 1)
      finding.name += fmt::format(" (log {})", *unknowns[i].dive + 1);
    result.findings.push_back(std::move(finding));
  }

  Fitter sites(unknowns, held_out, fitter.values(), context);
  if (holds_out_dives) sites.solve(unknowns_of(unknowns, held_out, false));
  check(held_out, unknowns.guess(sites.values()), vehicle, result);
  result.fitted_s = seconds_of(pieces);
  result.held_out_s = seconds_of(held_out);
  refuse_a_failed_fit(result, dives[0].name);
  return result;
}

}  // namespace truekeel::study::identification
