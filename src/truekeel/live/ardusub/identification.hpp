#pragma once

#include <memory>

#include "truekeel/live/ardusub/settings.hpp"

namespace truekeel::live {

/// The hold's controller, which on request flies the identification manoeuvre about the point held.
/// Whenever the vehicle heads for a side of the box, the manoeuvre waits while the hold fetches it.
class HoldOrIdentify final : public pilot::Controller {
 public:
  HoldOrIdentify(const CompanionSettings& settings, const pilot::Craft& craft);

  Vec6 wrench(const pilot::Situation& situation) override;
  void reset() override { hold_->reset(); }

  void set_identifying(bool is_identifying);
  /// The manoeuvre has been flown, and the vehicle is back.
  bool has_finished() const;
  /// How far from the reference a point is; the box's sides are at 1.
  double share_of_box(const Vec3& p_W, const pilot::Reference& reference) const;

 private:
  Box box_;
  std::unique_ptr<pilot::Controller> hold_, manoeuvre_;
  bool is_identifying_ = false, is_exciting_ = false, is_near_centre_ = false;
  double flown_ = 0, settled_for_ = 0;
  Vec6 trim_ = Vec6::Zero();  ///< What keeps the vehicle still at the centre.
};

}  // namespace truekeel::live
