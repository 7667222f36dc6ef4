#include "truekeel/live/ardusub/service.hpp"

#include <fcntl.h>

#include <csignal>

#include "truekeel/core/text.hpp"
#include "truekeel/live/ardusub/session.hpp"
#include "truekeel/live/deadman.hpp"

namespace truekeel::live {
namespace {

using Say = std::function<void(const std::string& line)>;

/// So that a flood cannot put off the next step.
constexpr int most_datagrams_at_once = 64;

/// Time as the stamps of ATTITUDE tell it, for a simulator that runs at its own pace.
class AutopilotTime {
 public:
  Nanos now() const { return now_; }

  void hear(wire::Bytes datagram) {
    constexpr Nanos reboot = 5 * nanos_per_second;
    while (const auto frame = wire::mavlink::next_frame(datagram)) {
      const auto attitude = frame->as<wire::mavlink::Attitude>();
      if (!attitude) continue;
      const Nanos since_boot = attitude->time_boot_ms * Nanos{1'000'000};
      if (booted_at_ + since_boot < now_ - reboot) booted_at_ = now_ + reboot - since_boot;
      now_ = std::max(now_, booted_at_ + since_boot);
    }
  }

 private:
  Nanos now_ = 0, booted_at_ = 0;
};

class Service {
 public:
  Service(const CompanionSettings& settings, const Connections& connections, const Say& say);
  void run_once();

 private:
  Nanos now() const { return autopilot_time_ ? autopilot_time_->now() : steady_now() - started_; }
  void read_mavlink();
  void read_orders();

  /// Asked first: were standard input closed, a socket would take its number.
  int keyboard_ = fcntl(STDIN_FILENO, F_GETFD) < 0 ? -1 : STDIN_FILENO;
  Nanos started_ = steady_now();
  Nanos period_, next_step_ = 0;
  std::optional<AutopilotTime> autopilot_time_;
  std::optional<Address> autopilot_, ordered_by_;
  LineClient dvl_;
  UdpSocket mavlink_;
  Deadman deadman_;
  std::optional<UdpSocket> orders_;

  LineReader typed_;
  std::optional<Session> session_;
  wire::mavlink::Encoder greeter_{1, own_component};
  Recency greeted_;
};

Service::Service(const CompanionSettings& settings, const Connections& connections, const Say& say)
    : period_(to_nanos(1 / settings.pilot.rate)),
      dvl_(parse_address(connections.dvl, "--dvl")),
      mavlink_(parse_address(connections.listen, "--listen")),
      deadman_(mavlink_, to_nanos(connections.clock == Connections::Clock::steady ? 0.5 : 60)) {
  if (connections.clock == Connections::Clock::autopilot) autopilot_time_.emplace();
  if (!connections.connect.empty()) autopilot_ = parse_address(connections.connect, "--connect");
  if (!connections.orders.empty()) orders_.emplace(parse_address(connections.orders, "--orders"));

  const auto send = [this](wire::Bytes frame) {
    if (autopilot_) mavlink_.send(frame, *autopilot_);
  };
  const auto answer = [this, say](const std::string& line) {
    say(line);
    if (ordered_by_) orders_->send(line + '\n', *ordered_by_);
  };
  const std::string recording =
      connections.record.empty() ? new_recording_path("ardusub") : connections.record;
  session_.emplace(settings, Companion::Outlets{send, answer}, recording);
  say("listening for MAVLink on " + address_text(mavlink_.address()));
  if (orders_) say("listening for orders on " + address_text(orders_->address()));
  say("recording to " + recording);
}

void Service::read_mavlink() {
  for (int i = 0; i < most_datagrams_at_once; ++i) {
    const auto datagram = mavlink_.receive();
    if (!datagram) break;
    if (autopilot_time_) autopilot_time_->hear(datagram->bytes);
    if (session_->hear_mavlink(now(), datagram->bytes)) {
      autopilot_ = datagram->sender;
      greeted_.note(steady_now());
    }
  }
  // A router that listens sends nothing until it has heard from us.
  if (autopilot_ && !session_->companion().telemetry().autopilot &&
      !greeted_.is_within(1, steady_now())) {
    greeted_.note(steady_now());
    mavlink_.send(greeter_.encode(own_heartbeat), *autopilot_);
  }
}

void Service::read_orders() {
  const auto obey = [&](std::string_view line) { session_->hear_order(now(), line); };
  if (keyboard_ >= 0 && !typed_.read(keyboard_, obey)) keyboard_ = -1;
  for (int i = 0; orders_ && i < most_datagrams_at_once; ++i) {
    const auto datagram = orders_->receive();
    if (!datagram) break;
    ordered_by_ = datagram->sender;
    for (const std::string& line : split(datagram->bytes, '\n')) obey(line);
    ordered_by_.reset();
  }
}

void Service::run_once() {
  wait_for_input(
      {mavlink_.descriptor(), dvl_.descriptor(), orders_ ? orders_->descriptor() : -1, keyboard_},
      autopilot_time_ ? period_ : next_step_ - now());
  read_mavlink();
  dvl_.read([&](std::string_view line) { session_->hear_dvl(now(), line); });
  read_orders();

  // The deadman learns of an engagement before its first command goes out.
  if (autopilot_) deadman_.entrust(session_->companion().last_words(), *autopilot_);
  if (const Nanos time = now(); time >= next_step_) {
    next_step_ += ((time - next_step_) / period_ + 1) * period_;
    session_->step(time);
  }
}

}  // namespace

void Connections::declare(Fields& f) {
  f.required({"dvl"});
  f.text("listen", listen, "UDP [HOST:]PORT to which the autopilot's router sends MAVLink");
  f.text("connect", connect, "UDP [HOST:]PORT of a router that waits to be spoken to");
  f.text("dvl", dvl, "TCP [HOST:]PORT of the Water Linked DVL; its port is 16171");
  f.text("orders", orders, "UDP [HOST:]PORT on which to take orders, besides standard input");
  f.path("record", record, "A new file for the recording; by default under out/");
  f.choice("clock", clock, {"steady", "autopilot"},
           "Whose time to keep; the autopilot's only in simulation, since it stops when it does");
}

void serve_ardusub(const CompanionSettings& settings, const Connections& connections,
                   const Say& say, const std::function<bool()>& should_stop) {
  std::signal(SIGTTIN, SIG_IGN);  // In the background, reading the terminal must not stop us.
  Service service(settings, connections, say);
  while (!should_stop()) service.run_once();
}

}  // namespace truekeel::live
