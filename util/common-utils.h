/// Include `util/common-utils.h`. [Files](docs/files.md) describes the formats, the extended
/// filenames and the table specifiers. As in Kaldi, an `rxfilename` is a name to read, and a
/// `wxfilename` is one to write. Either may be a file, `-` for a standard stream, or a command.
/// Failures throw `KaldiFatalError`, except that an `Open` logs the cause and returns false.
///
/// ```cpp
/// #include "util/common-utils.h"
///
/// ArrayReadOptions options;
/// options.csv.columns = "x,y";
/// StoredArray points = ReadArray("points.csv", options);
/// CuMatrix<float> on_device(points.As<float>());
/// WriteKaldiObject(on_device, "points.npy", true);
/// ```
///
/// A stream or a table that is still open is closed by its destructor, or by `exit(0)`, where a
/// failure makes the exit status 255. If an exception is in flight, or the program exits with
/// another status, the output is dropped and the old file stays.
///
/// An output may not go to the file of another open output. Nor may a table or an object replace a
/// file that an open table reads, if it is another kind of file or not all of it has been read.
#pragma once

#include "base/kaldi-common.h"
#include "util/kaldi-holder.h"
#include "util/kaldi-io.h"
#include "util/kaldi-table.h"
#include "util/parse-options.h"
#include "util/simple-io-funcs.h"
#include "util/table-types.h"
#include "util/text-utils.h"
