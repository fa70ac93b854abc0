#include "util/streams/system.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <iostream>
#include <system_error>

#include "base/kaldi-error.h"
#include "util/streams/filenames.h"

namespace kaldi::internal {
namespace {

// Returns if the call that has just failed is worth another try, and throws if not.
void AwaitRetry(int descriptor, short event, const char* doing) {
  if (errno != EINTR && errno != EAGAIN) ThrowSystemError(doing);
  pollfd ready{descriptor, event, 0};  // A parent may have made the descriptor non-blocking.
  poll(&ready, 1, -1);
}

// Gives 0 or an errno. The child gets `descriptor` as its standard stream `target`.
int SpawnShell(std::string text, int descriptor, int target, pid_t* process) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, descriptor, target);
  // Tools ignore these signals, which a child would inherit.
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGPIPE);
  sigaddset(&signals, SIGXFSZ);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);
  std::string name = "sh", flag = "-c";
  const std::array<char*, 4> words = {name.data(), flag.data(), text.data(), nullptr};
  const int error = posix_spawn(process, "/bin/sh", &actions, &attributes, words.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return error;
}

}  // namespace

void ThrowSystemError(const char* doing) {
  const std::string cause = std::generic_category().message(errno);
  CUMATRIX_THROW << "cannot " << doing << ": " << cause;
}

size_t Descriptor::ReadSome(char* data, size_t most) const {
  while (true) {
    if (const ssize_t got = read(number_, data, most); got >= 0) return got;
    AwaitRetry(number_, POLLIN, "read");
  }
}

void Descriptor::WriteAll(const char* data, size_t count) const {
  for (const char* end = data + count; data < end;) {
    const ssize_t written = write(number_, data, end - data);
    written >= 0 ? static_cast<void>(data += written) : AwaitRetry(number_, POLLOUT, "write");
  }
}

bool Descriptor::Close() { return !IsOpen() || close(std::exchange(number_, -1)) == 0; }

Command::Command(const std::string& text, Direction direction) {
  if (!PipesAllowed()) CUMATRIX_THROW << "this is a command, and --allow-pipes is false";
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) ThrowSystemError("make a pipe");
  const bool reads = direction == kReadFrom;
  pipe_ = Descriptor(ends[reads ? 0 : 1]);
  const Descriptor theirs(ends[reads ? 1 : 0]);
  std::cout.flush();
  errno = SpawnShell(text, theirs.Number(), reads ? STDOUT_FILENO : STDIN_FILENO, &process_);
  if (errno != 0) ThrowSystemError("start the shell");
}

int32 Command::Wait() {
  pipe_.Close();
  while (process_ != 0 && waitpid(process_, &status_, 0) < 0 && errno == EINTR) continue;
  process_ = 0;
  return status_;
}

void Command::CheckSucceeded() {
  if (Wait() == 0) return;
  if (WIFSIGNALED(status_)) CUMATRIX_THROW << "the command ended on signal " << WTERMSIG(status_);
  CUMATRIX_THROW << "the command failed with status " << WEXITSTATUS(status_);
}

}  // namespace kaldi::internal
