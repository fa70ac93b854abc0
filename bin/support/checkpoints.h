// What --checkpoint and --resume mean, and what a tool says about them.
#pragma once

#include "bin/support/tool.h"
#include "util/checkpoint.h"

namespace kaldi::tool {

/// `resume` is the value of --resume, which means more if it was given.
Resume ResumeOf(const ParseOptions& options, bool resume);

/// For a run that starts anew: warns if --resume was given.
void WarnIfAskedToResume(const CheckpointOptions& checkpoint);

/// Throws `error` again, with the options that would get past it.
[[noreturn]] void ThrowWithAdvice(const CheckpointError& error, const std::string& path);

}  // namespace kaldi::tool
