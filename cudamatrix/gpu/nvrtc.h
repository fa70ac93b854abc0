// Compiles device code while the program runs. It needs no GPU.
#pragma once

#include <optional>
#include <string>

namespace kaldi::internal::gpu {

/// What a card of that architecture, such as 90, can load. There is nothing if NVRTC is not
/// installed, or CUMATRIX_NO_NVRTC is set. Throws if the source is at fault. `instance` may name
/// one of a kernel's template, such as "Kernel<float>", and is then set to its name in the result.
std::optional<std::string> CompileForCard(const std::string& source, int architecture,
                                          std::string* instance = nullptr);

/// All else that the result depends on, as far as is known without loading NVRTC, which is slow.
std::string CompilerSettings();

}  // namespace kaldi::internal::gpu
