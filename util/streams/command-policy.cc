#include "util/streams/command-policy.h"

#include <atomic>
#include <cstdlib>
#include <mutex>
#include <optional>
#include <unordered_set>

#include "base/kaldi-error.h"
#include "base/number-text.h"
#include "util/streams/filenames.h"

namespace kaldi {
namespace {

using namespace internal;

enum class Allowed { kUnsaid, kAll, kNone };
std::atomic<Allowed> commands_allowed{Allowed::kUnsaid};

struct ListedCommands {
  std::mutex mutex;
  std::unordered_set<std::string> texts;
};

ListedCommands& TheListedCommands() {
  static auto* const listed = new ListedCommands;  // Never freed: static objects may open files.
  return *listed;
}

std::optional<std::string> CommandIn(const std::string& name) {
  if (name.starts_with('|')) return name.substr(1);
  const std::string source = RangedName(name).rxfilename;
  if (!source.ends_with('|')) return std::nullopt;
  return source.substr(0, source.size() - 1);
}

void CheckAnyCommand() {
  if (commands_allowed == Allowed::kNone)
    CUMATRIX_THROW << "this is a command, and --allow-pipes is false";
}

void CheckListedCommand(const std::string& command) {
  CheckAnyCommand();
  const char* setting = std::getenv("CUMATRIX_ALLOW_PIPES");
  const bool for_recipe = setting != nullptr && std::string_view(setting) == "1";
  if (commands_allowed == Allowed::kAll || for_recipe) return;
  CUMATRIX_THROW << "a list may not run the command " << Quoted(command, 80)
                 << "; if you trust the list, give --allow-pipes=true, or set "
                    "CUMATRIX_ALLOW_PIPES=1 for a whole recipe";
}

}  // namespace

void SetPipesAllowed(bool allowed) { commands_allowed = allowed ? Allowed::kAll : Allowed::kNone; }

void internal::CheckListedName(const std::string& name) {
  if (const auto command = CommandIn(name)) CheckListedCommand(*command);
}

void internal::RememberListedName(const std::string& name) {
  const std::lock_guard lock(TheListedCommands().mutex);
  if (const auto command = CommandIn(name)) TheListedCommands().texts.insert(*command);
}

void internal::CheckCommandAllowed(const std::string& command) {
  CheckAnyCommand();
  const std::lock_guard lock(TheListedCommands().mutex);
  if (TheListedCommands().texts.contains(command)) CheckListedCommand(command);
}

}  // namespace kaldi
