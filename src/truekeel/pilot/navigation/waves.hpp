#pragma once

#include "truekeel/pilot/navigation/belief.hpp"

// The water's orbital velocity u is a noisy oscillator on each axis: u'' + 2 zeta w u' + w^2 u = n.
namespace truekeel::pilot::navigation {

WaveEstimate wave_of(const Belief& belief);

void start_waves(Belief& belief);
void move_waves(Belief& belief, double dt, Transition& transition);
/// Follows the waves' strength and frequency from the states that were just corrected.
void learn_waves(Belief& belief, double dt);

}  // namespace truekeel::pilot::navigation
