// The error that ends a program is logged once, and no other is.
#include <future>
#include <thread>

#include "tests/support/endings.h"
#include "util/common-utils.h"

namespace kaldi::test {
namespace {

using FinalErrorDeathTest = EndingTest;
using testing::ExitedWithCode;

void Fail() { CUMATRIX_THROW << "the cause"; }

void Recover() {
  try {
    Fail();
  } catch (const KaldiFatalError&) {
    return;
  }
}

/// Ends the process as Kaldi's mains do. `work` gives the status if it does not throw.
[[noreturn]] void RunMain(const std::function<int()>& work, bool prints = false) {
  SetProgramName("program");
  int status = -1;
  try {
    status = work();
  } catch (const std::exception& error) {
    if (prints) std::cerr << error.what();
  }
  std::exit(status);
}

void ExpectLog(const std::function<void()>& work, const std::string& pattern) {
  EXPECT_EXIT(
      RunMain([&] { return work(), 1; }), [](int status) { return status != 0; },
      '^' + pattern + '$');
}

TEST_F(FinalErrorDeathTest, HasALineOfItsOwnWhetherOrNotMainPrintsIt) {
  ExpectLog(Fail, '\n' + ErrorLine("the cause"));
  EXPECT_EXIT(RunMain([] { return Fail(), 0; }, /*prints=*/true), ExitedWithCode(255),
              "^the cause\n" + ErrorLine("the cause") + '$');
}

TEST_F(FinalErrorDeathTest, HasItsContext) {
  ExpectLog([] { internal::WithContext("a file", Fail); }, '\n' + ErrorLine("a file: the cause"));
}

TEST_F(FinalErrorDeathTest, MayComeFromAnotherThread) {
  ExpectLog([] { std::async(std::launch::async, Fail).get(); }, '\n' + ErrorLine("the cause"));
}

TEST_F(FinalErrorDeathTest, OutlastsWhatDestructorsLogAndRecoverFrom) {
  const auto clean_up = [](void*) {
    Recover();
    KALDI_LOG << "cleaned";
  };
  const auto work = [&] {
    const std::shared_ptr<void> guard(nullptr, clean_up);
    CUMATRIX_THROW << "the first";
  };
  ExpectLog(work, "LOG [^\n]*cleaned\n\n" + ErrorLine("the first"));
}

TEST_F(FinalErrorDeathTest, IsLoggedIfItsHandlerExits) {
  const auto work = [] {
    try {
      Fail();
    } catch (...) {
      KALDI_WARN << "giving up";
      std::exit(1);
    }
  };
  ExpectLog(work, "WARNING [^\n]*giving up\n\n" + ErrorLine("the cause"));
}

TEST_F(FinalErrorDeathTest, GoesThroughTheLogHandler) {
  const auto work = [] {
    SetLogHandler([](const LogMessageEnvelope& envelope, const char* message) {
      std::cerr << envelope.severity << ' ' << message;
    });
    Fail();
  };
  ExpectLog(work, "-2 the cause");
}

TEST_F(FinalErrorDeathTest, IsNotLoggedTwice) {
  ExpectLog([] { internal::WithContext("a file", [] { KALDI_ERR << "logged"; }); },
            ErrorLine("logged"));
  const auto report = [] {
    try {
      Fail();
    } catch (const std::exception& error) {
      KALDI_ERR << "found " << error.what();
    }
  };
  ExpectLog(report, ErrorLine("found the cause"));
}

TEST_F(FinalErrorDeathTest, IsNotHiddenByAnErrorThatLeavesItOut) {
  const auto work = [] {
    try {
      Fail();
    } catch (...) {
      KALDI_ERR << "a step failed";
    }
  };
  ExpectLog(work, ErrorLine("the cause") + ErrorLine("a step failed"));
}

TEST_F(FinalErrorDeathTest, IsNeverOneThatWasRecoveredFrom) {
  EXPECT_EXIT(RunMain([] { return Recover(), 0; }), ExitedWithCode(0), "^$");
  ExpectLog([] { ClassifyRspecifier("a file", nullptr, nullptr); }, "");
  ExpectLog([] { Input().Open("no|file"); }, "WARNING [^\n]*\n");
  ExpectLog([] { Input("echo; exit 3 |").Close(); }, "");
  ExpectLog([] { std::thread(Recover).join(); }, "");
  const auto carry_on = [] {
    Recover();
    KALDI_LOG << "Done 0";
  };
  ExpectLog(carry_on, "LOG [^\n]*Done 0\n");
}

TEST_F(FinalErrorDeathTest, IsLoggedByAProgramWithNoOptionsOrName) {
  EXPECT_EXIT((Recover(), std::exit(1)), ExitedWithCode(1), "ERROR .*the cause");
}

TEST_F(FinalErrorDeathTest, IsLoggedIfNothingCatchesIt) {
  EXPECT_DEATH(std::thread(Fail).join(), OnlyError("the cause"));
  EXPECT_DEATH(std::thread([] { KALDI_ERR << "logged"; }).join(), OnlyError("logged"));
  const auto leave_a_thread_running = [] {
    const std::thread unjoined([] {});
    Fail();
  };
  EXPECT_DEATH(leave_a_thread_running(), OnlyError("the cause"));
}

TEST_F(FinalErrorDeathTest, LetsTheEarlierTerminateHandlerRun) {
  const auto end_with = [](void (*work)()) {
    std::set_terminate([] { std::_Exit(7); });
    std::thread(work).join();
  };
  EXPECT_EXIT(end_with(Fail), ExitedWithCode(7), OnlyError("the cause"));
  EXPECT_EXIT(end_with([] { Recover(), std::terminate(); }), ExitedWithCode(7), "^$");
}

}  // namespace
}  // namespace kaldi::test
