#include "truekeel/logs/options.hpp"

#include "truekeel/logs/mounting.hpp"
#include "truekeel/logs/units.hpp"

namespace truekeel::logs {

void Options::declare(Fields& f) {
  f.texts("topic", topic,
          "Which of several sources to read: TOPIC, or STREAM=TOPIC as in dvl=/a50/twist");
  f.texts("columns", columns,
          "Text columns by meaning, as in time=stamp,wx=gyro1,ax=5; or a name for each in order, "
          "with _ for one to skip");
  f.texts("units", units, "Units that the log leaves out or misstates, as in deg/s,g,ms");
  f.number("rate", rate, "Hz", {0.001, 1e6}, "Sample rate of a text log that has no time column");
  f.text("mount", mount,
         "Where the IMU's x, y and z point, as in forward,right,down; or its roll,pitch,yaw on "
         "the body in degrees");
  // Each of these refuses a mistake before any log is opened.
  stated_unit(units, "");
  if (!mount.empty()) parse_mounting(mount);
}

}  // namespace truekeel::logs
