// Ranks through mpi4py, so that the package works with whichever MPI that has.
#include <numeric>

#include "cudamatrix/comm/communicator.h"
#include "cudamatrix/comm/group.h"
#include "python/native/calls.h"
#include "python/native/module.h"

namespace kaldi::python {
namespace {

using internal::comm::Transport;

/// It calls mpi4py's compiled methods directly, since a signal could raise in Python's own code.
class Mpi4pyTransport : public Transport {
 public:
  explicit Mpi4pyTransport(nb::handle comm)
      : Transport(nb::cast<int32>(comm.attr("rank")), nb::cast<int32>(comm.attr("size"))),
        objects_(new Objects{nb::module_::import_("mpi4py.MPI"), nb::borrow(comm), {}}) {}
  ~Mpi4pyTransport() override {
    const WithGil gil;
    objects_.reset();
  }

  void StartSum(int64* words, int32 count) override {
    Using([&](Objects& o) {
      const nb::tuple all = Message(words, count * int64{sizeof(int64)}, o.mpi.attr("INT64_T"));
      o.requests.append(o.comm.attr("Iallreduce")(o.mpi.attr("IN_PLACE"), all));
    });
  }
  void StartGather(char* bytes, const std::vector<int32>& counts,
                   const std::vector<int32>& offsets) override {
    const int64 total = std::accumulate(counts.begin(), counts.end(), int64{0});
    Using([&](Objects& o) {
      const nb::tuple all = Message(bytes, total, counts, offsets, o.mpi.attr("BYTE"));
      o.requests.append(o.comm.attr("Iallgatherv")(o.mpi.attr("IN_PLACE"), all));
    });
  }
  void StartSend(int32 to, const char* bytes, int32 count) override {
    Using([&](Objects& o) {
      o.requests.append(
          o.comm.attr("Isend")(Message(bytes, count, o.mpi.attr("BYTE")), to, kDataTag));
    });
  }
  void StartReceive(int32 from, char* bytes, int32 count) override {
    Using([&](Objects& o) {
      o.requests.append(
          o.comm.attr("Irecv")(Message(bytes, count, o.mpi.attr("BYTE")), from, kDataTag));
    });
  }
  bool IsDone() override {
    bool is_done = false;
    Using([&](Objects& o) {
      is_done = nb::cast<bool>(o.mpi.attr("Request").attr("Testall")(o.requests));
      if (is_done) o.requests.clear();
    });
    return is_done;
  }

  void SendAlarm(int32 to) override {
    Using([&](Objects& o) { o.comm.attr("Isend")(nb::none(), to, kAlarmTag).attr("Free")(); });
  }
  bool HasAlarm() override {
    bool has_one = false;
    Using([&](Objects& o) {
      has_one = nb::cast<bool>(o.comm.attr("Iprobe")(o.mpi.attr("ANY_SOURCE"), kAlarmTag));
    });
    return has_one;
  }
  void TakeAlarm(int32 from) override {
    Using([&](Objects& o) { o.comm.attr("Recv")(nb::none(), from, kAlarmTag); });
  }

 private:
  struct Objects {
    nb::object mpi, comm;
    nb::list requests;
  };

  template <class Call>
  void Using(const Call& call) {
    const WithGil gil;
    const nb::error_scope pending;  // That of Ctrl-C waits until the library's call has ended.
    IntoPython([&] { call(*objects_); });
  }

  template <class... Rest>
  static nb::tuple Message(const void* bytes, int64 size, const Rest&... rest) {
    auto* const memory = static_cast<char*>(const_cast<void*>(bytes));
    return nb::make_tuple(nb::steal(PyMemoryView_FromMemory(memory, size, PyBUF_WRITE)), rest...);
  }

  std::unique_ptr<Objects> objects_;
};

Communicator Join(nb::handle comm) {
  auto transport = std::make_unique<Mpi4pyTransport>(comm);
  const WithoutGil released;
  return Communicator(std::make_shared<internal::comm::Group>(std::move(transport)));
}

/// Python's exception, with a message for the other ranks that leaves out its traceback.
struct RaisedInPython : std::runtime_error, std::nested_exception {
  explicit RaisedInPython(const nb::python_error& error)
      : std::runtime_error(nb::repr(error.value()).c_str()) {}
};

void RunTogether(const Communicator& ranks, nb::handle work) {
  const auto in_python = [&] {
    const WithGil gil;
    try {
      IntoPython(work);
    } catch (const nb::python_error& error) {
      if (!error.matches(RankErrorType())) throw RaisedInPython(error);
      throw RankError(nb::str(error.value()).c_str());
    }
  };
  try {
    const WithoutGil released;
    RunOnAllRanks(ranks, in_python);
  } catch (const RaisedInPython& error) {
    error.rethrow_nested();
  }
}

}  // namespace

void BindRanks(nb::module_& module) {
  const nb::class_<Communicator> type(module, "Ranks");
  module.attr("RankError") = RankErrorType();
  module.def("join_ranks", Join);
  module.def("run_on_all_ranks", RunTogether);
}

}  // namespace kaldi::python
