#pragma once

#include <memory>

#include "util/streams/read-buffer.h"
#include "util/streams/write-buffer.h"

namespace kaldi::internal {

/// `source`, unpacked if it starts as gzip data does. Damage throws, at the latest at the end.
std::shared_ptr<ReadBuffer> Unpacked(std::shared_ptr<ReadBuffer> source);

std::unique_ptr<WriteBuffer> Gzipped(std::unique_ptr<WriteBuffer> target);

}  // namespace kaldi::internal
