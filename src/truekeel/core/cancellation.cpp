#include "truekeel/core/cancellation.hpp"

#include <utility>

#include "truekeel/core/error.hpp"

namespace truekeel {
namespace {

thread_local const CancellationScope* innermost = nullptr;

}  // namespace

CancellationScope::CancellationScope(std::function<bool()> is_cancelled)
    : is_cancelled_(std::move(is_cancelled)), outer_(std::exchange(innermost, this)) {}

CancellationScope::~CancellationScope() { innermost = outer_; }

void check_cancelled() {
  if (innermost != nullptr && innermost->is_cancelled_ && innermost->is_cancelled_()) {
    throw Cancelled();
  }
}

}  // namespace truekeel
