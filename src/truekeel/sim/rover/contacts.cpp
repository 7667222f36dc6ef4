#include "truekeel/sim/rover/contacts.hpp"

#include <algorithm>

namespace truekeel::sim::rover {
namespace {

/// How far along the segment from the origin to `span` its nearest point to `target` lies.
template <class Vector>
double nearest_share(const Vector& span, const Vector& target) {
  return std::clamp(span.dot(target) / (span.squaredNorm() + 1e-18), 0.0, 1.0);
}

/// One part's shapes against surfaces. Each `gap_at` maps a point and a radius to a Gap.
struct Search {
  const Part& part;
  const Vec3& p_W;
  const Mat3& R_WP;
  std::vector<Contact>& contacts;

  Vec3 in_world(const Vec3& p_P) const { return p_W + R_WP * p_P; }

  void ball(const Vec3& centre, double radius, const auto& gap_at) const {
    const Gap gap = gap_at(centre, radius);
    const double depth = radius - gap.distance;
    if (depth > 0)
      contacts.push_back({centre - (radius - depth / 2) * gap.normal, gap.normal, depth});
  }

  /// A tyre touches with the ball on its circle that lies against the surface's `normal`.
  void tyre(const Vec3& normal, const auto& gap_at) const {
    const Vec3 axis = R_WP.col(1);
    const Vec3 inward = (normal - normal.dot(axis) * axis).normalized();
    ball(p_W - part.tyre->circle * inward, part.tyre->tread, gap_at);
  }

  /// All that can touch a flat face. Spokes end in their feet.
  void extremes(const Vec3& normal, const auto& gap_at) const {
    if (part.tyre) tyre(normal, gap_at);
    for (const Capsule& foot : part.feet) ball(in_world(foot.from), foot.radius, gap_at);
    if (!part.feet.empty()) return;
    for (const Capsule& bar : part.bars) {
      ball(in_world(bar.from), bar.radius, gap_at);
      ball(in_world(bar.to), bar.radius, gap_at);
    }
  }

  void rock(const Rock& rock) const {
    const auto gap_at = [&](const Vec3& point, double) { return rock.gap(point); };
    if (part.tyre) tyre(rock.gap(p_W).normal, gap_at);
    const Vec3 centre_P = R_WP.transpose() * (rock.centre - p_W);
    for (const auto* shapes : {&part.feet, &part.bars}) {
      for (const Capsule& shape : *shapes) {
        const Vec3 span = shape.to - shape.from;
        const Vec3 nearest = shape.from + nearest_share<Vec3>(span, centre_P - shape.from) * span;
        if ((nearest - centre_P).squaredNorm() > square(rock.radius + shape.radius)) continue;
        ball(in_world(nearest), shape.radius, gap_at);
      }
    }
  }

  /// The bars between their ends against the terrace's top edge at `place`.
  void edge(const Terrace& terrace, double place, const auto& gap_at) const {
    const auto section = [&](const Vec3& p) {
      return Vec2(terrace.across.dot(p.head<2>()), p.z());
    };
    for (const Capsule& bar : part.bars) {
      const Vec3 from = in_world(bar.from);
      const Vec3 span = R_WP * (bar.to - bar.from);
      const double share =
          nearest_share<Vec2>(section(span), Vec2(place, terrace.height) - section(from));
      if (share > 0 && share < 1) ball(from + share * span, bar.radius, gap_at);
    }
  }
};

}  // namespace

void find_contacts(const Part& part, double reach, const Vec3& p_W, const Mat3& R_WP,
                   const Terrain& terrain, std::vector<Contact>& contacts) {
  const Search search{part, p_W, R_WP, contacts};

  const auto ground = [&](const Vec3& p, double r) { return terrain.ground_gap(p, r); };
  const Gap to_ground = terrain.ground_gap(p_W, 0);
  if (to_ground.distance < 1.5 * reach) search.extremes(to_ground.normal, ground);

  for (const Rock& rock : terrain.rocks_near(p_W.x(), reach)) {
    if ((rock.centre - p_W).squaredNorm() < square(rock.radius + reach)) search.rock(rock);
  }

  if (!terrain.terrace) return;
  const Terrace& terrace = *terrain.terrace;
  const auto raised = [&](const Vec3& p, double r) { return terrain.terrace_gap(p, r); };
  const double place = terrace.across.dot(p_W.head<2>());
  if (place < terrace.from - reach || place > terrace.to + reach) return;
  const Vec2 to_face = (std::clamp(place, terrace.from, terrace.to) - place) * terrace.across;
  const Vec3 from_terrace(-to_face.x(), -to_face.y(), std::max(p_W.z() - terrace.height, 0.0));
  search.extremes(from_terrace.normalized(), raised);
  for (const double edge : {terrace.from, terrace.to}) {
    if (std::abs(place - edge) < reach) search.edge(terrace, edge, raised);
  }
}

}  // namespace truekeel::sim::rover
