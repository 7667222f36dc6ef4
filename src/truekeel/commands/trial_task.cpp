#include "truekeel/study/trial.hpp"

namespace truekeel::commands {

study::Task trial_task() { return study::trial_task(); }

}  // namespace truekeel::commands
