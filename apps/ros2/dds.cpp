#include "dds.hpp"

#include <net/if.h>
#include <netinet/in.h>
#include <sys/socket.h>

#include <cstdlib>
#include <filesystem>
#include <memory>
#include <stdexcept>
#include <system_error>

#include "truekeel/core/error.hpp"

namespace truekeel::ros2 {
namespace {

using Qos = std::unique_ptr<dds_qos_t, decltype(&dds_delete_qos)>;

dds_entity_t checked(dds_entity_t result, const std::string& what) {
  if (result < 0) throw std::runtime_error("DDS cannot " + what + ": " + dds_strretcode(result));
  return result;
}

Qos qos_for(const MessageType& type, Delivery delivery, int depth) {
  Qos qos(dds_create_qos(), dds_delete_qos);
  const bool reliable = delivery == Delivery::reliable;
  dds_qset_reliability(qos.get(), reliable ? DDS_RELIABILITY_RELIABLE : DDS_RELIABILITY_BEST_EFFORT,
                       0);
  dds_qset_history(qos.get(), DDS_HISTORY_KEEP_LAST, depth);
  dds_qset_ignorelocal(qos.get(), DDS_IGNORELOCAL_PARTICIPANT);
  const std::string user_data = "typehash=RIHS01_" + std::string(type.hash) + ";";
  dds_qset_userdata(qos.get(), user_data.data(), user_data.size());
  return qos;
}

std::string configuration(const std::string& interface) {
  const auto on = [](const std::string& attribute, const std::string& general) {
    return "<General><Interfaces><NetworkInterface " + attribute + "/></Interfaces>" + general +
           "</General>";
  };
  if (interface == "lo") {
    return on(R"(name="lo")", "<AllowMulticast>false</AllowMulticast>") +
           "<Discovery><ParticipantIndex>auto</ParticipantIndex>"
           "<MaxAutoParticipantIndex>119</MaxAutoParticipantIndex>"
           R"(<Peers><Peer address="127.0.0.1"/></Peers></Discovery>)";
  }
  if (interface == "auto") return on(R"(autodetermine="true")", "");
  if (if_nametoindex(interface.c_str()) == 0) {
    throw InputError("--interface: this machine has no network interface '" + interface + "'");
  }
  return on("name=\"" + interface + "\"", "");
}

// Cyclone announces only the chosen interface, but listens on them all.
void confine_sockets_to_loopback() {
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd")) {
    const int descriptor = std::stoi(entry.path().filename());
    int protocol = 0;
    socklen_t size = sizeof protocol;
    if (getsockopt(descriptor, SOL_SOCKET, SO_PROTOCOL, &protocol, &size) != 0) continue;
    if (protocol == IPPROTO_UDP &&
        setsockopt(descriptor, SOL_SOCKET, SO_BINDTODEVICE, "lo", 2) != 0) {
      throw std::system_error(errno, std::generic_category(),
                              "cannot keep DDS on loopback; choose an --interface");
    }
  }
}

}  // namespace

const MessageType bool_type{&std_msgs_msg_dds__Bool__desc,
                            "feb91e995ff9ebd09c0cb3d2aed18b11077585839fb5db80193b62d74528f6c9"};
const MessageType empty_type{&std_msgs_msg_dds__Empty__desc,
                             "20b625256f32d5dbc0d04fee44f43c41e51c70d3502f84b4a08e7a9c26a96312"};
const MessageType string_type{&std_msgs_msg_dds__String__desc,
                              "df668c740482bbd48fb39d76a70dfd4bd59db1288021743503259e948f6b1a18"};
const MessageType twist_type{&geometry_msgs_msg_dds__Twist__desc,
                             "9c45bf16fe0983d80e3cfe750d6835843d265a9a6c46bd2e609fcddde6fb8d2a"};
const MessageType twist_stamped_type{
    &geometry_msgs_msg_dds__TwistStamped__desc,
    "5f0fcd4f81d5d06ad9b4c4c63e3ea51b82d6ae4d0558f1d475229b1121db6f64"};
const MessageType imu_type{&sensor_msgs_msg_dds__Imu__desc,
                           "7d9a00ff131080897a5ec7e26e315954b8eae3353c3f995c55faf71574000b5b"};
const MessageType range_type{&sensor_msgs_msg_dds__Range__desc,
                             "b42b62562e93cbfe9d42b82fe5994dfa3d63d7d5c90a317981703f7388adff3a"};
const MessageType joint_state_type{
    &sensor_msgs_msg_dds__JointState__desc,
    "a13ee3a330e346c9d87b5aa18d24e11690752bd33a0350f11c5882bc9179260e"};

std::uint32_t Reader::publishers() const {
  dds_subscription_matched_status_t status{};
  dds_get_subscription_matched_status(entity, &status);
  return status.current_count;
}

std::uint32_t Writer::subscribers() const {
  dds_publication_matched_status_t status{};
  dds_get_publication_matched_status(entity, &status);
  return status.current_count;
}

Participant::Participant(std::uint32_t domain, const std::string& interface) {
  const char* own_configuration = std::getenv("CYCLONEDDS_URI");
  const bool configured = own_configuration != nullptr && *own_configuration != '\0';
  const std::string chosen = interface.empty() && !configured ? "lo" : interface;
  if (!chosen.empty()) {
    checked(dds_create_domain(domain, configuration(chosen).c_str()), "start on " + chosen);
  }
  if (chosen == "lo") confine_sockets_to_loopback();
  participant_ = checked(dds_create_participant(domain, nullptr, nullptr), "join its domain");
  waitset_ = checked(dds_create_waitset(participant_), "wait");
}

Participant::~Participant() { dds_delete(DDS_CYCLONEDDS_HANDLE); }

dds_entity_t Participant::topic(const std::string& name, const MessageType& type) const {
  return checked(
      dds_create_topic(participant_, type.descriptor, ("rt" + name).c_str(), nullptr, nullptr),
      "use the topic " + name);
}

Reader Participant::reader(const std::string& topic_name, const MessageType& type, bool wakes,
                           Delivery delivery) {
  const Qos qos = qos_for(type, delivery, Reader::depth);
  const dds_entity_t reader =
      checked(dds_create_reader(participant_, topic(topic_name, type), qos.get(), nullptr),
              "read " + topic_name);
  if (wakes) {
    checked(dds_waitset_attach(waitset_, dds_create_readcondition(reader, DDS_ANY_STATE), 0),
            "wait for " + topic_name);
  }
  return {reader};
}

// Only the latest message is kept, so a lost command is never sent again after a newer one.
Writer Participant::writer(const std::string& topic_name, const MessageType& type) {
  const Qos qos = qos_for(type, Delivery::reliable, 1);
  return {checked(dds_create_writer(participant_, topic(topic_name, type), qos.get(), nullptr),
                  "write " + topic_name)};
}

void Participant::wait(Nanos timeout) const { dds_waitset_wait(waitset_, nullptr, 0, timeout); }

}  // namespace truekeel::ros2
