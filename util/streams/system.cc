#include "util/streams/system.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <iostream>
#include <system_error>
#include <thread>

#include "base/interruption.h"
#include "base/kaldi-error.h"
#include "base/number-text.h"
#include "base/timer.h"
#include "util/streams/command-policy.h"

namespace kaldi::internal {
namespace {

// A signal may have come before the wait, or have gone to another thread.
void AwaitUnlessInterrupted(int descriptor, short event) {
  pollfd wanted{descriptor, event, 0};
  for (int ready = 0; ready == 0 || (ready < 0 && errno == EINTR);) {
    ThrowIfInterrupted();
    ready = poll(&wanted, 1, kMillisecondsBetweenChecks);
  }
}

// Returns if the call that has just failed is worth another try, and throws if not.
void AwaitRetry(int descriptor, short event, const char* doing) {
  if (errno != EINTR && errno != EAGAIN) ThrowSystemError(doing);
  AwaitUnlessInterrupted(descriptor, event);  // A parent may have made it non-blocking.
}

// Gives the end that is read, and puts the other in `written`.
Descriptor NewPipe(Descriptor* written) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) ThrowSystemError("make a pipe");
  *written = Descriptor(ends[1]);
  return Descriptor(ends[0]);
}

// Gives 0 or an errno. The child gets each descriptor that is open as that standard stream.
int SpawnShell(std::string text, const Descriptor& input, const Descriptor& output,
               pid_t* process) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  if (input.IsOpen()) posix_spawn_file_actions_adddup2(&actions, input.Number(), STDIN_FILENO);
  if (output.IsOpen()) posix_spawn_file_actions_adddup2(&actions, output.Number(), STDOUT_FILENO);
  // Tools ignore these signals, which a child would inherit.
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGPIPE);
  sigaddset(&signals, SIGXFSZ);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  const bool has_both = input.IsOpen() && output.IsOpen();
  posix_spawnattr_setflags(&attributes, has_both ? POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETPGROUP
                                                 : POSIX_SPAWN_SETSIGDEF);
  std::string name = "sh", flag = "-c";
  const std::array<char*, 4> words = {name.data(), flag.data(), text.data(), nullptr};
  const int error = posix_spawn(process, "/bin/sh", &actions, &attributes, words.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return error;
}

}  // namespace

void ThrowSystemError(const char* doing) {
  const int number = errno;
  throw SystemCallError(
      std::string("cannot ") + doing + ": " + std::generic_category().message(number), number);
}

std::optional<FileVersion> VersionOf(const std::string& path) {
  struct stat facts {};
  if (stat(path.c_str(), &facts) != 0 || !S_ISREG(facts.st_mode)) return std::nullopt;
  return FileVersion{facts.st_dev, facts.st_ino, facts.st_mtim.tv_sec, facts.st_mtim.tv_nsec};
}

std::filesystem::path FileBehindLinks(const std::string& path) {
  constexpr int kMaxLinks = 40;
  std::error_code error;
  std::filesystem::path file = std::filesystem::absolute(path, error);  // The process may chdir.
  for (int i = 0; i < kMaxLinks && std::filesystem::is_symlink(file, error); ++i)
    file = file.parent_path() / std::filesystem::read_symlink(file, error);
  return file;
}

std::optional<int32> NamedDescriptor(std::string_view filename) {
  if (filename == "-" || filename == "/dev/stdout") return STDOUT_FILENO;
  if (filename == "/dev/stderr") return STDERR_FILENO;
  for (const std::string_view folder : {"/dev/fd/", kDescriptorFolder}) {
    if (filename.starts_with(folder)) return ParseNumber<int32>(filename.substr(folder.size()));
  }
  return std::nullopt;
}

bool Descriptor::IsAt(const std::string& path) const {
  struct stat own {};
  struct stat named {};
  return fstat(number_, &own) == 0 && stat(path.c_str(), &named) == 0 &&
         own.st_dev == named.st_dev && own.st_ino == named.st_ino;
}

size_t Descriptor::ReadSome(char* data, size_t most, bool may_block) const {
  ThrowIfInterrupted();
  while (true) {
    if (may_block && InterruptionScope::Current() != nullptr)
      AwaitUnlessInterrupted(number_, POLLIN);
    if (const ssize_t got = read(number_, data, most); got >= 0) return got;
    AwaitRetry(number_, POLLIN, "read");
  }
}

void Descriptor::WriteAll(std::string_view first, std::string_view second) const {
  while (!first.empty() || !second.empty()) {
    const std::array<iovec, 2> parts = {{{const_cast<char*>(first.data()), first.size()},
                                         {const_cast<char*>(second.data()), second.size()}}};
    const ssize_t written = writev(number_, parts.data(), parts.size());
    if (written < 0) {
      AwaitRetry(number_, POLLOUT, "write");
      continue;
    }
    const size_t of_first = std::min<size_t>(written, first.size());
    first.remove_prefix(of_first);
    second.remove_prefix(written - of_first);
  }
}

bool Descriptor::Close() { return !IsOpen() || close(std::exchange(number_, -1)) == 0; }

Command::Command(const std::string& text, Direction direction) {
  CheckCommandAllowed(text);
  Descriptor input, output;
  if (direction != kWriteTo) pipe_ = NewPipe(&output);
  if (direction != kReadFrom) input = NewPipe(direction == kBoth ? &feed_ : &pipe_);
  if (direction == kBoth) fcntl(feed_.Number(), F_SETFL, O_NONBLOCK);
  std::cout.flush();
  errno = SpawnShell(text, input, output, &process_);
  if (errno != 0) ThrowSystemError("start the shell");
}

int32 Command::Wait() {
  feed_.Close();
  pipe_.Close();
  while (process_ != 0 && waitpid(process_, &status_, 0) < 0 && errno == EINTR) continue;
  process_ = 0;
  return status_;
}

bool Command::EndWithin(double seconds) {
  feed_.Close();
  const Timer timer;
  for (auto pause = std::chrono::microseconds(20); process_ != 0; pause += pause / 4) {
    if (waitpid(process_, &status_, WNOHANG) != 0) {
      process_ = 0;
    } else if (timer.Elapsed() >= seconds) {
      kill(-process_, SIGKILL);
      Wait();
      return false;
    } else {
      std::this_thread::sleep_for(pause);
    }
  }
  return true;
}

void Command::CheckSucceeded() {
  if (Wait() == 0) return;
  if (WIFSIGNALED(status_)) CUMATRIX_THROW << "the command ended on signal " << WTERMSIG(status_);
  CUMATRIX_THROW << "the command failed with status " << WEXITSTATUS(status_);
}

}  // namespace kaldi::internal
