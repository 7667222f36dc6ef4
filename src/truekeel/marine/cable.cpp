#include "truekeel/marine/cable.hpp"

#include "truekeel/core/error.hpp"
#include "truekeel/core/text.hpp"
#include "truekeel/marine/curve.hpp"
#include "truekeel/marine/servo.hpp"

namespace truekeel::marine {
namespace {

constexpr double longest_step = 0.1;
constexpr double shortest_step = 1e-7;
constexpr int most_iterations = 30;

// A step is good if no tension leaves its straight-line forecast by more than a share of the
// highest tension, plus an impulse. The impulse, that of 2 m of cable at 1 m/s, lets long steps
// pass over the small jerks of a slack cable, which move no vehicle.
constexpr double tension_tolerance = 0.02;
constexpr double impulse_per_density = 2;

}  // namespace

EndShift Cable::advance(const Water& water, const EndMove& move, double dt) {
  const Hermite path{nodes_.back().position, end_velocity_, move.position, move.velocity, dt};
  const double winch_rate = winch_acceleration(move.position, dt);
  EndShift shift;
  for (double left = dt; left > 0;) {
    // The winch must not use up the top segment within one step.
    const double winch_step = 0.25 * segments_[0].rest_length /
                              (std::abs(winch_speed_) + std::abs(winch_rate) * left + 1e-9);
    const double h =
        left / std::max(1.0, std::ceil(left / std::min(wanted_step_, winch_step) - 1e-6));
    const double paid_out = h * (winch_speed_ + h / 2 * winch_rate);

    // A free end follows the trapezoidal rule, with the new force inside the solve.
    const Vec3 last_force = end_force(), last_top_force = top_force();
    const Vec3 known_pull = move.mobility * (last_force - 2 * move.assumed_force);
    const Vec3 planned = path.position(1 - (left - h) / dt);
    const Chain::End end{planned + shift.position + h * shift.velocity + h * h / 4 * known_pull,
                         h * h / 4 * move.mobility};

    const Bdf2 step(h, last_step_);
    const double error = try_step(water, step, end, paid_out);
    const double scale = std::clamp(0.85 / std::sqrt(error + 1e-9), 0.2, 2.0);
    wanted_step_ = std::min(longest_step, scale * h);
    if (error > 1) {
      chain_.last_force = last_force;
      chain_.first_force = last_top_force;
      if (wanted_step_ > shortest_step) continue;
      throw Diverged("the tether found no stable step at " + rounded_text(time_) + " s");
    }
    shift.position = chain_.nodes.back().position - planned;
    shift.velocity += h / 2 * (known_pull + move.mobility * end_force());
    accept(step, paid_out);
    winch_speed_ += h * winch_rate;
    time_ += h;
    left -= h;
    ++steps_;
    remesh_top();
  }
  end_velocity_ = move.velocity + shift.velocity;
  return shift;
}

/// Solves one step into `chain_`. Returns its error over the error allowed.
double Cable::try_step(const Water& water, const Bdf2& step, const Chain::End& end,
                       double paid_out) {
  chain_.nodes.resize(nodes_.size());
  chain_.springs.resize(segments_.size());
  for (std::size_t i = 1; i < segments_.size(); ++i) {
    const Node& node = nodes_[i];
    chain_.nodes[i].position = step.hat(node.position, node.position_change) +
                               step.gain * (node.velocity + step.ratio * node.velocity_change);
  }
  chain_.nodes.front().position = tether_.top_at(time_ + step.size);
  chain_.nodes.back().position = end.position + end.compliance * end_force();
  load_in_motion(water, step);

  // With strain_dot from BDF2, the damper becomes a stiffer spring with a shifted slack length.
  const double viscous = tether_.damping / step.gain;
  const double remembered = viscous / (1 + viscous);
  double highest = 0;
  for (std::size_t i = 0; i < segments_.size(); ++i) {
    const Segment& segment = segments_[i];
    const double rest = segment.rest_length + (i == 0 ? paid_out : 0);
    chain_.springs[i] = {rest * (1 + remembered * step.hat(segment.strain, segment.strain_change)),
                         tether_.stiffness * (1 + viscous) / rest, segment.tension, 0,
                         segment.taut};
    highest = std::max(highest, segment.tension);
  }

  const double allowed =
      tension_tolerance * highest + impulse_per_density * tether_.mass_per_length / step.size;
  for (int iteration = 1; !chain_.iterate(end, 0.01 * allowed); ++iteration) {
    if (iteration == most_iterations) return 4;
  }
  double error = 0;
  for (std::size_t i = 0; i < segments_.size(); ++i) {
    const double forecast =
        std::max(0.0, segments_[i].tension + step.ratio * segments_[i].tension_change);
    error = std::max(error, std::abs(chain_.springs[i].tension - forecast));
  }
  return error / allowed;
}

[[gnu::flatten]] void Cable::accept(const Bdf2& step, double paid_out) {
  segments_[0].rest_length += paid_out;
  length_ += paid_out;
  const double rate = 1 / step.gain;
  for (std::size_t i = 0; i < nodes_.size(); ++i) {
    Node& node = nodes_[i];
    const Chain::Node& solved = chain_.nodes[i];
    const Vec3 velocity = rate * (solved.position - step.hat(node.position, node.position_change));
    const double bed_force = solved.bed_stiffness * (solved.position.z() - chain_.bed_depth);
    node = {solved.position,
            velocity,
            solved.position - node.position,
            velocity - node.velocity,
            std::max(bed_force, 0.0),
            solved.grounded};
  }
  for (std::size_t i = 0; i < segments_.size(); ++i) {
    Segment& segment = segments_[i];
    const Chain::Spring& solved = chain_.springs[i];
    const double strain = solved.length / segment.rest_length - 1;
    segment = {segment.rest_length,
               strain,
               strain - segment.strain,
               solved.tension,
               solved.tension - segment.tension,
               solved.taut};
    peak_tension_ = std::max(peak_tension_, solved.tension);
  }
  peak_tension_ = std::max({peak_tension_, top_force().norm(), end_force().norm()});
  last_step_ = step.size;
}

double Cable::winch_acceleration(const Vec3& next_end_W, double dt) const {
  const Winch& winch = tether_.winch;
  if (winch.mode == Winch::Mode::fixed) return 0;
  const double now = tether_.wanted_length((nodes_.back().position - tether_.top_W).norm(), time_);
  const double next = tether_.wanted_length((next_end_W - tether_.top_W).norm(), time_ + dt);
  const double speed = (next - now) / dt;
  return servo_acceleration({shortest_tether, tether_.length, winch.speed, winch.acceleration},
                            length_, winch_speed_, now, speed, speed, dt);
}

void Cable::remesh_top() {
  const double top = segments_[0].rest_length, nominal = tether_.spacing(length_ - top);
  if (top > 1.5 * nominal) split_top_segment(nominal);
  if (top < 0.4 * nominal && segments_.size() > 1) merge_top_segments();
}

/// The new node keeps the strain. It slides with its outer neighbour, as paid-out cable does, and
/// swings with the chord.
void Cable::split_top_segment(double outer_length) {
  const Node &top = nodes_[0], &outer = nodes_[1];
  const double share = 1 - outer_length / segments_[0].rest_length;
  const Vec3 along = (outer.position - top.position).normalized();
  const auto blend = [&](Vec3 Node::* member) -> Vec3 {
    const Vec3 difference = outer.*member - top.*member;
    return top.*member + share * difference + (1 - share) * difference.dot(along) * along;
  };
  const Node inserted{top.position + share * (outer.position - top.position),
                      blend(&Node::velocity), blend(&Node::position_change),
                      blend(&Node::velocity_change)};
  nodes_.insert(nodes_.begin() + 1, inserted);
  Segment inner = segments_[0];
  inner.rest_length -= outer_length;
  segments_[0].rest_length = outer_length;
  segments_.insert(segments_.begin(), inner);
}

/// Cutting the corner would slacken a taut cable, so those few millimetres count as hauled in.
void Cable::merge_top_segments() {
  const double chord = (nodes_[2].position - nodes_[0].position).norm();
  const double both = segments_[0].rest_length + segments_[1].rest_length;
  Segment& merged = segments_[1];
  merged.taut = merged.taut && segments_[0].taut && chord > 0.9 * both;
  if (merged.taut) {
    merged.rest_length = chord / (1 + merged.strain);
    length_ += merged.rest_length - both;
  } else {
    merged = {both, chord / both - 1, 0, 0, 0, false};
  }
  nodes_.erase(nodes_.begin() + 1);
  segments_.erase(segments_.begin());
}

std::vector<Vec3> Cable::nodes() const {
  std::vector<Vec3> positions(nodes_.size());
  std::ranges::transform(nodes_, positions.begin(), &Node::position);
  return positions;
}

std::vector<double> Cable::rest_lengths() const {
  std::vector<double> lengths(segments_.size());
  std::ranges::transform(segments_, lengths.begin(), &Segment::rest_length);
  return lengths;
}

std::vector<Vec3> Cable::points(int count) const {
  std::vector<Vec3> result;
  result.reserve(count);
  std::size_t i = 0;
  double passed = 0;
  for (int k = 0; k < count; ++k) {
    const double wanted = length_ * k / (count - 1);
    while (i + 1 < segments_.size() && passed + segments_[i].rest_length < wanted) {
      passed += segments_[i++].rest_length;
    }
    const double share = (wanted - passed) / segments_[i].rest_length;
    result.emplace_back((1 - share) * nodes_[i].position + share * nodes_[i + 1].position);
  }
  return result;
}

}  // namespace truekeel::marine
