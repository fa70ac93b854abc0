#include "util/streams/replacement.h"

#include <fcntl.h>
#include <linux/limits.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <functional>

#include "base/kaldi-error.h"
#include "base/number-text.h"

namespace kaldi::internal {
namespace {

/// Gives `file` the ACL of the file at `path`, or none if that has none: a new file may have
/// inherited one from its folder.
void CopyAcl(const char* path, int file) {
  for (const char* attribute : {"system.posix_acl_access", "system.nfs4_acl"}) {
    std::string value(XATTR_SIZE_MAX, '\0');
    if (const ssize_t size = getxattr(path, attribute, value.data(), value.size()); size >= 0) {
      if (fsetxattr(file, attribute, value.data(), size, 0) != 0) ThrowSystemError("keep its ACL");
    } else if (errno == ENODATA) {
      if (fremovexattr(file, attribute) != 0 && errno != ENODATA) ThrowSystemError("keep its ACL");
    } else if (errno != ENOTSUP && errno != ENOENT) {
      ThrowSystemError("read its ACL");
    }
  }
}

/// Lets one process at a time replace `file`. The lock is a file of its own, which NFS can lock.
class ReplacementLock {
 public:
  explicit ReplacementLock(const std::filesystem::path& file)
      : path_(file.parent_path() /
              (".cumatrix-" + NumberText(uint64{hash_value(file.filename())}) + ".lock")) {
    do {
      lock_ = Descriptor(open(path_.c_str(), O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0));
      if (!lock_.IsOpen()) ThrowSystemError("create a lock in its folder");
      fchmod(lock_.Number(), DEFFILEMODE);  // Another user may find it, if this process is killed.
      while (flock(lock_.Number(), LOCK_EX) != 0 && errno == EINTR) continue;
    } while (!lock_.IsAt(path_));  // Its last holder has removed it.
  }
  ~ReplacementLock() { unlink(path_.c_str()); }

 private:
  const std::string path_;
  Descriptor lock_;
};

/// While it lasts, a signal that can be put off does not end this thread.
class SignalsPutOff {
 public:
  SignalsPutOff() {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &old_mask_);
  }
  ~SignalsPutOff() { pthread_sigmask(SIG_SETMASK, &old_mask_, nullptr); }

 private:
  sigset_t old_mask_;
};

}  // namespace

Replacement::Temporary::~Temporary() {
  if (!name.empty()) unlink(name.c_str());
}

template <class Create>
void Replacement::Temporary::CreateBeside(const std::filesystem::path& file, const Create& create) {
  for (int attempt = 0; name.empty(); ++attempt) {
    const std::string unused = file.parent_path() / (".cumatrix-" + std::to_string(getpid()) + "-" +
                                                     std::to_string(attempt) + ".tmp");
    if (create(unused.c_str())) {
      name = unused;
    } else if (errno != EEXIST) {
      ThrowSystemError("create a file in its folder");
    }
  }
}

Replacement::Replacement(const std::string& path, FileKind kind)
    : claim_(path, kind), path_(FileBehindLinks(path)) {
  const bool exists = access(path.c_str(), W_OK) == 0;
  if (!exists && errno != ENOENT) ThrowSystemError("open for writing");
  // Until it has the old file's access, nobody else may open it.
  const mode_t mode = exists ? S_IRUSR | S_IWUSR : DEFFILEMODE;
  const auto create = [&](const char* name, int flags) {
    file_ = Descriptor(open(name, O_WRONLY | O_CLOEXEC | flags, mode));
    return file_.IsOpen();
  };
  // A file with no name leaves nothing behind if the process is killed. Not every system has them.
  if (access(kDescriptorFolder, X_OK) != 0 || !create(path_.parent_path().c_str(), O_TMPFILE))
    temporary_.CreateBeside(path_,
                            [&](const char* name) { return create(name, O_CREAT | O_EXCL); });
  CopyAccess();
}

Descriptor Replacement::Duplicate() const {
  return Descriptor(fcntl(file_.Number(), F_DUPFD_CLOEXEC, 0));
}

void Replacement::CopyAccess() const {
  struct stat old {};
  struct stat own {};
  if (stat(path_.c_str(), &old) != 0 || fstat(file_.Number(), &own) != 0) return;
  if ((own.st_uid != old.st_uid || own.st_gid != old.st_gid) &&
      fchown(file_.Number(), old.st_uid, old.st_gid) != 0) {
    CUMATRIX_THROW << "a new file cannot be given the owner and the group of the old one ("
                   << old.st_uid << ':' << old.st_gid << "); remove that, or use another name";
  }
  CopyAcl(path_.c_str(), file_.Number());
  fstat(file_.Number(), &own);
  if (((own.st_mode ^ old.st_mode) & ACCESSPERMS) != 0 &&
      fchmod(file_.Number(), old.st_mode & ACCESSPERMS) != 0)
    ThrowSystemError("keep its permissions");
}

void Replacement::Prepare() {
  claim_.CheckNothingIsLost();
  CopyAccess();  // It may have changed during a long run.
  const std::string unnamed = kDescriptorFolder + std::to_string(file_.Number());
  temporary_.CreateBeside(path_, [&](const char* name) {
    return linkat(AT_FDCWD, unnamed.c_str(), AT_FDCWD, name, AT_SYMLINK_FOLLOW) == 0;
  });
}

void Replacement::Publish() {
  if (std::rename(temporary_.name.c_str(), path_.c_str()) != 0) ThrowSystemError("replace");
  temporary_.name.clear();
}

void Replacement::PublishPair(Replacement& archive, Replacement& list) {
  const ReplacementLock lock(archive.path_);
  list.CopyAccess();  // Until now a rival may have had it out of its place.
  const SignalsPutOff signals;
  Temporary old_list;
  old_list.CreateBeside(list.path_, [](const char* name) {
    return Descriptor(open(name, O_CREAT | O_EXCL | O_CLOEXEC, 0)).IsOpen();
  });
  const bool had_list = std::rename(list.path_.c_str(), old_list.name.c_str()) == 0;
  if (!had_list && errno != ENOENT) ThrowSystemError("replace its list");
  try {
    archive.Publish();
  } catch (const KaldiFatalError&) {
    if (had_list) std::rename(old_list.name.c_str(), list.path_.c_str());
    throw;
  }
  WithContext("its list", [&] { list.Publish(); });
}

}  // namespace kaldi::internal
