/// Include `base/kaldi-common.h`, which has everything on this page except the options. As Kaldi's
/// does, it also includes the common standard headers, and puts `unordered_map` and `unordered_set`
/// in the global namespace. An argument that is out of range throws `KaldiFatalError`. The text
/// helpers are with the [utilities](docs/api/utilities.md).
///
/// ```cpp
/// const Timer timer;
/// try {
///   LogSub(1.0, 2.0);  // The result would be the logarithm of a negative number.
/// } catch (const KaldiFatalError& error) {
///   KALDI_WARN << "going on after: " << error.what();
///   error.Dismiss();
/// }
/// KALDI_LOG << "that took " << timer.Elapsed() << " s";
/// ```
#pragma once

#include <algorithm>
#include <cassert>
#include <cctype>
#include <cerrno>
#include <cmath>
#include <condition_variable>
#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <deque>
#include <fstream>
#include <iomanip>
#include <iostream>
#include <limits>
#include <list>
#include <map>
#include <mutex>
#include <set>
#include <sstream>
#include <stdexcept>
#include <string>
#include <thread>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "base/io-funcs.h"
#include "base/kaldi-error.h"
#include "base/kaldi-math.h"
#include "base/kaldi-types.h"
#include "base/kaldi-utils.h"
#include "base/repeatable.h"
#include "base/thread-pool.h"
#include "base/timer.h"
#include "base/version.h"

// Kaldi programs use these without the namespace.
using std::unordered_map;  // NOLINT(misc-unused-using-decls)
using std::unordered_set;  // NOLINT(misc-unused-using-decls)
