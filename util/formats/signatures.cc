#include "util/formats/signatures.h"

#include <algorithm>

#include "matrix/htk-io.h"
#include "util/formats/csv-records.h"
#include "util/formats/npy.h"
#include "util/words.h"

namespace kaldi::internal {
namespace {

using namespace std::string_view_literals;

struct Signature {
  std::string_view start;
  const char* description;
};

constexpr Signature kBinarySignatures[] = {
    {kNpySignature, "a NumPy file"},
    {"NPY\x01", "a NumPy array, as kaldiio stores one"},
    {"NPY\x02", "a NumPy array, as kaldiio stores one"},
    {"NPY\x03", "a NumPy array, as kaldiio stores one"},
    {"NPY\x04", "a NumPy array, as kaldiio stores one"},
    {"PKL\x80", "a Python pickle, as kaldiio stores one"},
    {"\x80\x02", "a Python pickle"},
    {"\x80\x03", "a Python pickle"},
    {"\x80\x04", "a Python pickle"},
    {"\x80\x05", "a Python pickle"},
    {"PK\3\4", "a zip file, such as .npz or .xlsx"},
    {"\xD0\xCF\x11\xE0", "an Excel workbook"},
    {"\x89PNG", "a PNG image"},
    {"\xFF\xD8\xFF", "a JPEG image"},
    {"GIF89a", "a GIF image"},
    {"II*\0"sv, "a TIFF image"},
    {"MM\0*"sv, "a TIFF image"},
    {"fLaC", "FLAC audio"},
    {"OggS\0"sv, "Ogg audio"},
    {"NIST_1A\n", "SPHERE audio"},
    {"\x89HDF", "an HDF5 file"},
    {"CDF\x01", "a netCDF file"},
    {"CDF\x02", "a netCDF file"},
    {"PAR1\x15", "a Parquet file"},
    {"ARROW1\0"sv, "an Arrow file"},
    {"SQLite format 3\0"sv, "an SQLite database"},
    {"RDX3\n", "R's saved data"},
    {"MATLAB 5.0 MAT-file", "a MATLAB file"},
    {"MATLAB 7.3 MAT-file", "a MATLAB file"},
    {"Octave-1-", "Octave's binary format"},
    {"\x1F\x8B", "gzip data that is damaged, or packed twice"},
    {"BZh91AY", "bzip2 data"},
    {"\xFD\x37zXZ", "xz data"},
    {"\x28\xB5\x2F\xFD", "zstd data"}};

// Each starts a line in lower case, with a space for any white space or the line's end.
constexpr Signature kTextSignatures[] = {{"# created by octave ", "Octave's text format"},
                                         {"# vtk datafile ", "a VTK file"},
                                         {"# .pcd ", "a PCD point cloud"},
                                         {"#1.2 ", "a GCT file"},
                                         {"#1.3 ", "a GCT file"},
                                         {"##title=", "a JCAMP-DX file"},
                                         {"##fileformat=vcf", "a VCF file"},
                                         {"#nexus ", "a NEXUS file"},
                                         {"%pdf-", "a PDF document"},
                                         {"%!ps", "a PostScript document"},
                                         {"%yaml ", "a YAML document"},
                                         {"@relation ", "an ARFF file"},
                                         {"<?xml ", "an XML document"},
                                         {"<!doctype ", "an HTML or XML document"},
                                         {"<html", "an HTML document"},
                                         {"<svg ", "an SVG picture"},
                                         {"<nnet> ", "a model in Kaldi's format"},
                                         {"{\\rtf", "an RTF document"},
                                         {"{\"", "JSON"},
                                         {"{ ", "JSON"},
                                         {"$meshformat ", "a Gmsh mesh"},
                                         {"*vertices ", "a Pajek network"},
                                         {"item: timestep ", "a LAMMPS dump"},
                                         {"nrrd000", "an NRRD file"},
                                         {"id;p", "a SYLK spreadsheet"},
                                         {"simple = t ", "a FITS file"},
                                         {"file type = \"ootextfile", "a Praat file"}};

// The same, for words that a header may have too. They must be all of the line, but for sizes.
constexpr Signature kWordSignatures[] = {
    {"p1", "a Netpbm image"},     {"p2", "a Netpbm image"},     {"p3", "a Netpbm image"},
    {"p4", "a Netpbm image"},     {"p5", "a Netpbm image"},     {"p6", "a Netpbm image"},
    {"ply", "a PLY mesh"},        {"off", "an OFF mesh"},       {"dsaa", "a Surfer grid"},
    {"ncols", "an ESRI grid"},    {"p edge", "a DIMACS graph"}, {"p asn", "a DIMACS problem"},
    {"p cnf", "a DIMACS problem"}};

std::string Simplified(std::string_view line) {
  std::string simple;
  for (const char c : Lowercase(Trimmed(line).substr(0, 100)) + ' ') {
    if (!IsSpace(c) || !simple.ends_with(' ')) simple += IsSpace(c) ? ' ' : c;
  }
  return simple;
}

bool IsCommentLine(std::string_view line) { return line.starts_with('#') || line.starts_with('%'); }

/// `after` has the lines that follow.
const char* DescribeLine(const std::string& line, CsvScanner after) {
  for (const auto& [start, description] : kTextSignatures) {
    if (line.starts_with(start)) return description;
  }
  std::string next = Simplified(after.TakeLine());
  if (line.starts_with("# name: ") && next.starts_with("# type: ")) return "Octave's text format";
  for (const auto& [word, description] : kWordSignatures) {
    if (!line.starts_with(std::string(word) + ' ') ||
        line.find_first_not_of("0123456789 ", word.size()) != std::string::npos)
      continue;
    while (IsCommentLine(next)) next = Simplified(after.TakeLine());
    // Otherwise it is the name of a single column.
    if (line.size() > word.size() + 1 || next.find(' ') + 1 < next.size()) return description;
  }
  return nullptr;
}

}  // namespace

const char* DescribeBySignature(ReadBuffer& input) {
  for (const auto& [start, description] : kBinarySignatures) {
    if (input.StartsWith(start)) return description;
  }
  if (input.StartsWith("RIFF") && input.Peek(12).ends_with("WAVE")) return "WAV audio";
  return nullptr;
}

void CheckAnnouncesNoFormat(std::string_view text) {
  constexpr int kMostLines = 10000;
  CsvScanner lines(text, 1, ',');
  bool follows_title = false;  // A banner may still come, but a word is then part of a header.
  for (int n = 0; n < kMostLines && !lines.Rest().empty(); ++n) {
    const std::string line = Simplified(lines.TakeLine());
    if (IsDigit(line[0]) || line[0] == '-') return;
    const char* found = follows_title && !IsCommentLine(line) ? nullptr : DescribeLine(line, lines);
    if (line.find("%%matrixmarket") != std::string::npos)
      CUMATRIX_THROW << "line " << n + 1
                     << " has Matrix Market's banner, which must start the file";
    if (found != nullptr)
      CUMATRIX_THROW << "this is " << found << "; save the numbers as .npy or .csv";
    follows_title |= line != " " && !IsCommentLine(line);
  }
}

const char* DescribeBinary(std::string_view start) {
  if (StartsLikeHtk(start, /*is_big_endian=*/true))
    return "this looks like HTK features, which copy-feats --htk-in reads";
  if (StartsLikeHtk(start, /*is_big_endian=*/false))
    return "this looks like HTK features in little-endian order, which cannot be read";
  const auto is_text = [](char c) { return c == 0 || IsSpace(c) || static_cast<uint8>(c) >= ' '; };
  const bool is_wide_text = start.size() >= 2 && (start[0] == 0) != (start[1] == 0) &&
                            std::all_of(start.begin(), start.end(), is_text) &&
                            3 * std::count(start.begin(), start.end(), 0) >= std::ssize(start);
  return is_wide_text ? "this looks like UTF-16 text, which needs its byte-order mark"
                      : "this is no known format, nor text";
}

}  // namespace kaldi::internal
