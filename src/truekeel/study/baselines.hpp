#pragma once

#include <memory>
#include <span>

#include "truekeel/core/trace.hpp"
#include "truekeel/guard/detector.hpp"
#include "truekeel/nn/classifier.hpp"

// Detectors that exist to be compared with. None is meant for a rover.
namespace truekeel::study {

/// The paper's score, gyro z's error over 5 samples, for a forecast that repeats the last sample.
std::unique_ptr<guard::Detector> hold_last_detector();

/// The same for a least-squares forecast from 25 samples of all six channels, fitted to `driving`.
std::unique_ptr<guard::Detector> linear_detector(const guard::Model& model,
                                                 std::span<const Trace> driving);

/// A new random score at each tick.
std::unique_ptr<guard::Detector> random_detector();

/// The design of the paper's sequel: 0.85 of the network's chance of a tip and 0.15 of the forecast
/// error over its threshold, which must last three samples. `model` outlives the detector.
std::unique_ptr<guard::Detector> sequel_detector(const guard::Model& model,
                                                 const nn::ClassifierModel& network);

}  // namespace truekeel::study
