// Everything in base/ that programs use, and the standard headers that Kaldi's bring with them.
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
