// Puts bytes on Fast DDS topics and prints those that come, so that tests reach truekeel-ros2
// through a second implementation of DDS.
//
//   fast_dds_bridge DOMAIN [pub|sub TOPIC TYPE reliable|best_effort]...
//   in:   ENDPOINT AGE_NS HEX      out:  sent|got|matched ENDPOINT STEADY_NS HEX|COUNT
#include <fastdds/rtps/transport/UDPv4TransportDescriptor.h>

#include <chrono>
#include <cstring>
#include <deque>
#include <fastdds/dds/domain/DomainParticipant.hpp>
#include <fastdds/dds/domain/DomainParticipantFactory.hpp>
#include <fastdds/dds/publisher/DataWriter.hpp>
#include <fastdds/dds/publisher/DataWriterListener.hpp>
#include <fastdds/dds/publisher/Publisher.hpp>
#include <fastdds/dds/subscriber/DataReader.hpp>
#include <fastdds/dds/subscriber/DataReaderListener.hpp>
#include <fastdds/dds/subscriber/SampleInfo.hpp>
#include <fastdds/dds/subscriber/Subscriber.hpp>
#include <iostream>
#include <string>

namespace {

using namespace eprosima::fastdds::dds;
namespace rtps = eprosima::fastrtps::rtps;

/// Messages are strings that already hold CDR.
struct Bytes : TopicDataType {
  explicit Bytes(const std::string& name) {
    setName(name.c_str());
    m_typeSize = 4096;
    auto_fill_type_object(false);
    auto_fill_type_information(false);
  }
  bool serialize(void* data, rtps::SerializedPayload_t* payload) override {
    payload->length = static_cast<std::string*>(data)->copy(reinterpret_cast<char*>(payload->data),
                                                            payload->max_size);
    return true;
  }
  bool deserialize(rtps::SerializedPayload_t* payload, void* data) override {
    static_cast<std::string*>(data)->assign(reinterpret_cast<char*>(payload->data),
                                            payload->length);
    return true;
  }
  std::function<uint32_t()> getSerializedSizeProvider(void* data) override {
    return [data] { return static_cast<std::string*>(data)->size(); };
  }
  void* createData() override { return new std::string; }
  void deleteData(void* data) override { delete static_cast<std::string*>(data); }
  bool getKey(void*, rtps::InstanceHandle_t*, bool) override { return false; }
};

long long steady_ns() { return std::chrono::steady_clock::now().time_since_epoch().count(); }

void say(const char* what, int endpoint, long long time, const std::string& detail) {
  std::printf("%s %d %lld %s\n", what, endpoint, time, detail.c_str());
  std::fflush(stdout);
}

struct Endpoint : DataReaderListener, DataWriterListener {
  int index = 0;
  DataWriter* writer = nullptr;

  void on_data_available(DataReader* reader) override {
    std::string bytes;
    SampleInfo info;
    while (reader->take_next_sample(&bytes, &info) == ReturnCode_t::RETCODE_OK) {
      const long long time = steady_ns();
      std::string hex;
      for (const unsigned char byte : bytes) {
        hex += {"0123456789abcdef"[byte / 16], "0123456789abcdef"[byte % 16]};
      }
      if (info.valid_data) say("got", index, time, hex);
    }
  }
  void on_subscription_matched(DataReader*, const SubscriptionMatchedStatus& status) override {
    say("matched", index, steady_ns(), std::to_string(status.total_count));
  }
  void on_publication_matched(DataWriter*, const PublicationMatchedStatus& status) override {
    say("matched", index, steady_ns(), std::to_string(status.total_count));
  }
};

void publish(const Endpoint& endpoint, long long age_ns, const std::string& hex) {
  std::string bytes(hex.size() / 2, '\0');
  const auto digit = [&](std::size_t i) {
    return hex[i] <= '9' ? hex[i] - '0' : hex[i] - 'a' + 10;
  };
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    bytes[i] = static_cast<char>(digit(2 * i) * 16 + digit(2 * i + 1));
  }
  const long long sent = std::chrono::system_clock::now().time_since_epoch().count() - age_ns;
  const long long time = steady_ns();
  endpoint.writer->write_w_timestamp(
      &bytes, HANDLE_NIL, eprosima::fastrtps::Time_t(sent / 1000000000, sent % 1000000000));
  say("sent", endpoint.index, time, "0");
}

}  // namespace

int main(int argc, char** argv) {
  DomainParticipantQos qos;
  qos.transport().use_builtin_transports = false;
  qos.transport().user_transports.push_back(
      std::make_shared<eprosima::fastdds::rtps::UDPv4TransportDescriptor>());
  DomainParticipant* participant =
      DomainParticipantFactory::get_instance()->create_participant(std::stoi(argv[1]), qos);
  Publisher* publisher = participant->create_publisher(PUBLISHER_QOS_DEFAULT);
  Subscriber* subscriber = participant->create_subscriber(SUBSCRIBER_QOS_DEFAULT);

  std::deque<Endpoint> endpoints;
  for (int i = 2; i + 3 < argc; i += 4) {
    Endpoint& endpoint = endpoints.emplace_back();
    endpoint.index = i / 4;
    if (participant->find_type(argv[i + 2]).empty()) {
      TypeSupport(new Bytes(argv[i + 2])).register_type(participant);
    }
    auto* topic = dynamic_cast<Topic*>(participant->lookup_topicdescription(argv[i + 1]));
    if (topic == nullptr) {
      topic = participant->create_topic(argv[i + 1], argv[i + 2], TOPIC_QOS_DEFAULT);
    }
    const auto like_ros = [&](auto settings) {
      settings.reliability().kind = std::strcmp(argv[i + 3], "reliable") == 0
                                        ? RELIABLE_RELIABILITY_QOS
                                        : BEST_EFFORT_RELIABILITY_QOS;
      settings.durability().kind = VOLATILE_DURABILITY_QOS;
      settings.history().depth = 10;
      settings.data_sharing().off();
      return settings;
    };
    if (std::strcmp(argv[i], "pub") == 0) {
      endpoint.writer = publisher->create_datawriter(topic, like_ros(DataWriterQos()), &endpoint);
    } else {
      subscriber->create_datareader(topic, like_ros(DataReaderQos()), &endpoint);
    }
  }

  std::size_t index = 0;
  long long age_ns = 0;
  for (std::string hex; std::cin >> index >> age_ns >> hex;)
    publish(endpoints.at(index), age_ns, hex);
  participant->delete_contained_entities();
  DomainParticipantFactory::get_instance()->delete_participant(participant);
}
