#include "truekeel/study/batch.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "truekeel/core/cancellation.hpp"
#include "truekeel/core/error.hpp"

namespace truekeel::study {
namespace {

constexpr std::chrono::milliseconds progress_period{100};

double share(std::size_t done, std::size_t count) {
  return static_cast<double>(done) / static_cast<double>(count);
}

}  // namespace

void fail_every_run(const Outcome& first) {
  if (first.refused) throw InputError(first.error);
  throw std::runtime_error("every run failed; the first: " + first.error);
}

Value outcome_value(const Outcome& outcome) {
  Value metrics = Value::list();
  for (const Metric& each : outcome.metrics) {
    metrics.push(Value::list(
        std::vector<Value>{each.name, each.value, static_cast<int>(each.kind), each.exposure}));
  }
  Value value = Value::table({{"metrics", metrics}, {"error", outcome.error}});
  if (outcome.refused) value["refused"] = true;
  return value;
}

Outcome outcome_from(const Value& value) {
  Outcome outcome{{}, value.at("error").as_text(), value.find("refused") != nullptr};
  for (const Value& each : value.at("metrics").items()) {
    const Value& number = each.at("1");  // JSON has no NaN.
    outcome.metrics.push_back(
        {each.at("0").as_text(), number.is(Value::Kind::none) ? NAN : number.as_number(),
         static_cast<Metric::Kind>(each.at("2").as_integer()), each.at("3").as_number()});
  }
  return outcome;
}

int Context::threads() const {
  return jobs > 0 ? jobs : std::max(1, static_cast<int>(std::thread::hardware_concurrency()));
}

void Context::progress(std::string_view what, double share_done) const {
  if (on_progress && !what.empty()) on_progress(what, share_done);
  if (is_cancelled && is_cancelled()) throw Cancelled();
}

void Context::warn(const std::string& message) const {
  if (on_warning) on_warning(message);
}

void parallel_for(std::size_t count, const std::function<void(std::size_t)>& work,
                  const Context& context, std::string_view what) {
  if (count == 0) return;
  std::atomic<std::size_t> next = 0;
  std::atomic<bool> abandoned = false;
  std::mutex mutex;
  std::condition_variable finished;
  std::size_t done = 0;
  std::exception_ptr failure;

  const auto worker = [&] {
    const CancellationScope scope([&] { return abandoned.load(); });
    for (std::size_t i = next++; i < count; i = next++) {
      std::exception_ptr error;
      try {
        work(i);
      } catch (...) {
        error = std::current_exception();
        next = count;
      }
      const std::scoped_lock lock(mutex);
      if (!failure) failure = error;
      if (++done == count || failure) finished.notify_one();
    }
  };
  {
    std::vector<std::jthread> workers(std::min<std::size_t>(count, context.threads()));
    for (std::jthread& each : workers) each = std::jthread(worker);
    try {
      for (bool over = false; !over;) {
        std::unique_lock lock(mutex);
        over = finished.wait_for(lock, progress_period, [&] { return done == count || failure; });
        const double share_done = share(done, count);
        lock.unlock();
        context.progress(what, share_done);
        check_cancelled();
      }
    } catch (...) {
      next = count;
      abandoned = true;
      throw;
    }
  }
  if (failure) std::rethrow_exception(failure);
}

Outcome run_job(const Job& job) {
  try {
    return {job.task.run(job.settings, job.seed, false).metrics, ""};
  } catch (const Cancelled&) {
    throw;
  } catch (const std::exception& error) {
    return {{}, error.what(), dynamic_cast<const InputError*>(&error) != nullptr};
  }
}

void run_jobs(std::size_t count, const MakeJob& make, const TakeOutcome& take,
              const Context& context, std::string_view what) {
  if (context.executor) {
    std::size_t done = 0;
    context.executor(count, make, [&](std::size_t i, Outcome outcome) {
      take(i, std::move(outcome));
      context.progress(what, share(++done, count));
    });
    return;
  }
  std::mutex mutex;
  const auto work = [&](std::size_t i) {
    std::unique_lock lock(mutex);
    const Job job = make(i);
    lock.unlock();
    Outcome outcome = run_job(job);
    lock.lock();
    take(i, std::move(outcome));
  };
  parallel_for(count, work, context, what);
}

std::vector<Outcome> run_jobs(std::span<const Job> jobs, const Context& context,
                              std::string_view what) {
  std::vector<Outcome> outcomes(jobs.size());
  run_jobs(
      jobs.size(), [&](std::size_t i) { return jobs[i]; },
      [&](std::size_t i, Outcome outcome) { outcomes[i] = std::move(outcome); }, context, what);
  return outcomes;
}

}  // namespace truekeel::study
