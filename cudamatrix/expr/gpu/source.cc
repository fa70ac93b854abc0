// A kernel loads its operands, runs each pass as a loop over a thread's packs, and stores. The
// walks in cuda/ do all that depends on shapes.
#include "cudamatrix/expr/gpu/source.h"

#include <algorithm>
#include <map>
#include <utility>

#include "cudamatrix/expr/arrays.h"
#include "cudamatrix/expr/gpu/text.h"
#include "cudamatrix/expr/gpu/tuning.h"

namespace kaldi::internal::fusion {
namespace {

const char* NameOf(Type type) {
  constexpr const char* kNames[] = {"bool",     "int8",   "uint8", "int16",  "uint16",
                                    "int32",    "uint32", "int64", "uint64", "Float16",
                                    "BFloat16", "float",  "double"};
  return kNames[static_cast<size_t>(type)];
}

std::string NameOf(Reducer reducer) { return Text("Reducer{", static_cast<int>(reducer), '}'); }

const char* FunctorOf(DistributionId distribution) {
  switch (distribution) {
#define CUMATRIX_SPELL(Name, Type, ...) \
  case DistributionId::k##Name:         \
    return #Type;
    CUMATRIX_DRAWN_DISTRIBUTIONS(CUMATRIX_SPELL, Real)
#undef CUMATRIX_SPELL
    case DistributionId::kUniform:
      return "op::DrawUniform<Real>";
    case DistributionId::kNormal:
      return "op::DrawNormal<Real>";
    default:
      return "op::Binarize<Real>";
  }
}

class Writer {
 public:
  Writer(const Plan& plan, const Graph& graph, const std::vector<bool>& needs_memory, Stage* stage)
      : plan_(plan),
        graph_(graph),
        needs_memory_(needs_memory),
        stage_(*stage),
        tuning_(TuningOf(*stage, plan, graph)) {
    stage_.packs = tuning_.packs;
    stage_.bytes_loaded = tuning_.bytes_loaded;
    for (const Pass& pass : stage_.passes) WritePass(pass);
  }

  std::string Source() const {
    const bool repeats = stage_.walk > Walk::kOnce && !stage_.HasPatches();
    const size_t partials = stage_.HasPartials() ? stage_.passes[0].totals.size() : 0;
    std::string body = first_loads_ + prefetches_ + body_;
    if (!stage_.HasPatches()) {
      body = repeats ? Text("for (; walk.Begin(); walk.Advance()) {\n", body, "}\n")
                     : "if (!walk.Begin()) return;\n" + body;
    }
    // A target may also be an operand, which the row's other threads must have read.
    const bool must_meet = reads_rows_ && !ending_.empty() && stage_.HasPatches();
    return Text(
        "using Real = ", NameOf(TypeOf({Place::kTemporary}, graph_)), ";\n",
        "using Walk = ", WalkType(), ";\n", "extern \"C\" __global__ void __launch_bounds__(",
        tuning_.threads, ", ", tuning_.least_blocks, ") ", kKernelName, "(const __grid_constant__ ",
        stage_.HasPatches() ? "Patches" : "Course", " shape, ", "const List<Array, ",
        stage_.operands.size(), "> arrays, ", "const List<Array, ", partials, "> partials, ",
        "const List<Real, ", stage_.numbers.size(), "> numbers, ", "const List<RandomSource, ",
        stage_.draws.size(), "> sources) {\n", "Walk walk(shape);\n", "gpu::AwaitEarlierWork();\n",
        opening_, body, must_meet ? "walk.Meet();\n" : "", ending_, "}\n}\n");
  }

 private:
  /// The text for pack k of a value, or for the one Real that it has throughout a thread's packs.
  struct Name {
    std::string text;
    bool is_single = false;
  };
  using PlaceKey = std::tuple<Place::Kind, bool, int32>;

  static PlaceKey KeyOf(const Place& place) { return {place.kind, place.is_turned, place.index}; }
  std::string NewName() { return Text('v', names_++); }

  std::string WalkType() const {
    const char* length = tuning_.is_vast ? "int64" : "int32";
    if (stage_.HasPatches())
      return Text("Patch<Real, ", length, ", kKind, kIsPacked, ", stage_.room_bytes, '>');
    const bool is_across = stage_.walk == Walk::kOnce || stage_.walk == Walk::kLongRows;
    const bool has_bands = stage_.walk == Walk::kLongRows || stage_.walk == Walk::kColumns;
    return Text("Stream<Real, ", length, ", ", stage_.packs,
                ", Spread::", is_across ? "kAcross" : "kAlong", ", ", has_bands, ", kIsPacked, ",
                stage_.room_bytes, '>');
  }

  bool IsInMemory(const Place& place) const {
    return place.kind != Place::kTemporary || needs_memory_[place.index];
  }

  /// Returns "<its type>(its argument".
  std::string Added(const Operand& operand, const char* more_types = "", const char* before = "") {
    stage_.operands.push_back(operand);
    return LastAdded(more_types, before);
  }
  std::string LastAdded(const char* more_types = "", const char* before = "") const {
    return Text('<', NameOf(stage_.operands.back().type), more_types, ">(", before, "arrays.at[",
                stage_.operands.size() - 1, ']');
  }

  Operand::Reach ReachOf(const Place& place) const {
    const Extent extent = ExtentOf(place, plan_, graph_);
    if (extent == stage_.extent && !is_narrow_) return Operand::kEach;
    if (extent.cols > 1) return Operand::kEach;
    return extent.rows > 1 ? Operand::kPerRow : Operand::kSingle;
  }

  Name Loaded(const Place& place) {
    Name& name = known_[KeyOf(place)];
    if (!name.text.empty()) return name;
    const Operand operand{place, TypeOf(place, graph_), ReachOf(place)};
    const std::string variable = NewName();
    if (operand.reach == Operand::kSingle) {
      opening_ += Text("const Real ", variable, " = LoadSingle", Added(operand, ", Real"), ");\n");
      return name = {variable, true};
    }
    if (operand.reach == Operand::kPerRow && stage_.HasPatches()) {
      reads_rows_ |= place.kind == Place::kInput;
      first_loads_ += Text("const Real ", variable, " = walk.LoadOfRow", Added(operand), ");\n");
      return name = {variable, true};
    }
    const bool is_shared = ExtentOf(place, plan_, graph_).rows < stage_.extent.rows;
    const char* lie = operand.reach == Operand::kPerRow ? ", Lie::kPerRow"
                      : place.is_turned                 ? ", Lie::kTurned"
                      : is_shared                       ? ", Lie::kOneRow"
                                                        : ", Lie::kUpright";
    std::string pack = variable + ".packs[k]";
    if (is_shared) {
      // A row that all rows share comes from the cache, and need not hold a register until its use.
      pack = Text("walk.Load", Added(operand, lie), ", k)");
    } else {
      first_loads_ +=
          Text("const auto ", variable, " = LoadPacks", Added(operand, lie, "walk, "), ");\n");
      if (tuning_.prefetches && operand.reach == Operand::kEach && !place.is_turned)
        prefetches_ += Text("walk.Prefetch", LastAdded(), ");\n");
    }
    return name = {Text("WidenedPack<Real, ", NameOf(operand.type), ">(", pack, ')')};
  }

  Name NumberOf(const Step& step) {
    stage_.numbers.push_back(step.source);
    return {Text("numbers.at[", stage_.numbers.size() - 1, ']'), true};
  }

  /// A narrow pass works on packs of one value.
  std::string PackOf(const Name& name) const {
    return name.is_single ? Text("Repeated<", is_narrow_ ? "1" : "Walk::N", ">(", name.text, ')')
                          : name.text;
  }

  /// The engine's values for a step that draws.
  std::string VariatesOf(const Step& step) {
    const std::string draws = NewName();
    const bool has_states = graph_.structure.setting.has_states;
    opening_ += Text(has_states ? "Tausworthe" : "Philox", "Draws<", FunctorOf(step.distribution),
                     ", Walk::N> ", draws, "(sources.at[", stage_.draws.size(), ']',
                     has_states ? ", walk" : "", ");\n");
    stage_.draws.push_back(step.source);
    if (has_states) ending_ += draws + ".Finish(walk);\n";
    return is_narrow_ ? PackOf({draws + ".From(walk.Row()).at[0]", true})
                      : draws + ".Next(walk, k)";
  }

  std::string Worked(const Step& step, const std::vector<Name>& values) {
    std::string arguments;
    for (const int32 a : step.Arguments()) arguments += ", " + PackOf(values[a]);
    if (step.op == Op::kFunction && step.function == Function::kDivide && !is_narrow_ &&
        !tuning_.Calls(step) && values[step.arguments[1]].is_single) {
      const Name reciprocal{NewName(), true};
      body_ += Text("const Real ", reciprocal.text, " = QuickReciprocal(",
                    values[step.arguments[1]].text, ");\n");
      return Text("DividedWith(", arguments.substr(2), ", ", PackOf(reciprocal), ')');
    }
    if (step.op == Op::kFunction) {
      return Text(tuning_.Calls(step) ? "Called" : "Inlined", "<Function{",
                  static_cast<int>(step.function), "}>(", arguments.substr(2), ')');
    }
    if (step.op == Op::kDraw)
      return Text("Drawn<", FunctorOf(step.distribution), ", Real>(", VariatesOf(step), arguments,
                  ')');
    const bool of_rows = step.op == Op::kRowIndex;
    if (is_narrow_) return PackOf({of_rows ? "Real(walk.Row())" : "Real(0)", true});
    return Text("IndexesOf<Real, ", of_rows, ">(walk, k)");
  }

  void WritePass(const Pass& pass) {
    is_narrow_ = pass.extent.cols < stage_.extent.cols;
    std::string loop, after;
    std::vector<Name> values;
    for (const Step& step : pass.steps) {
      Name value = step.op == Op::kNumber  ? NumberOf(step)
                   : step.op == Op::kArray ? Loaded(step.place)
                                           : Name{Worked(step, values)};
      if (!value.is_single) {
        const std::string variable = NewName();
        loop += Text("const auto ", variable, " = ", std::exchange(value.text, variable), ";\n");
      }
      values.push_back(value);
    }
    // Gives the variable in which a step's values outlast the loop.
    const auto kept = [&](int32 step) {
      const std::string variable = NewName();
      body_ += Text(is_narrow_ ? "Real " : "Walk::Of<Real> ", variable, ";\n");
      loop += is_narrow_ ? Text(variable, " = ", PackOf(values[step]), ".at[0];\n")
                         : Text(variable, ".packs[k] = ", PackOf(values[step]), ";\n");
      return variable;
    };
    for (int32 s = 0; s < std::ssize(pass.steps); ++s) {
      if (pass.steps[s].is_held) after += Stored(kept(s), pass.steps[s].place);
    }
    for (const Store& store : pass.stores) after += Stored(kept(store.step), store.place);
    for (size_t t = 0; t < pass.totals.size(); ++t) {
      const Total& total = pass.totals[t];
      if (stage_.HasPatches()) {
        after += TotalOfRow(total, kept(total.step));
      } else {
        loop += Text(TotalsOfLanes(total, t), ".Add(walk, k, ", PackOf(values[total.step]), ");\n");
      }
    }
    body_ += (is_narrow_ ? loop : ForEachPack(loop)) + after;
  }

  std::string ForEachPack(const std::string& work) const {
    return Text("#pragma unroll", tuning_.unrolls ? "" : " 1",
                "\nfor (int k = 0; k < Walk::kPacks; ++k) {\n",
                stage_.HasPatches() ? "if (!walk.WarpHas(k)) continue;\n" : "", work, "}\n");
  }

  std::string Stored(const std::string& variable, const Place& place) {
    if (is_narrow_) {
      StoreOfRow(variable, place);
      return "";
    }
    known_[KeyOf(place)] = {variable + ".packs[k]"};
    if (!IsInMemory(place)) return "";
    const Type type = TypeOf(place, graph_);
    const int64 length = PackLength(graph_.structure.setting.is_double);
    const int64 places = stage_.HasPatches() ? kSegment : 32 * length;
    stage_.room_bytes = std::max(stage_.room_bytes, static_cast<int32>(places * BytesOf(type)));
    return Text("walk.Store", Added({place, type, Operand::kEach, false, true}), ", ", variable,
                ");\n");
  }

  void StoreOfRow(const std::string& variable, const Place& place) {
    known_[KeyOf(place)] = {Text("static_cast<Real>(", variable, ')'), true};
    if (!IsInMemory(place)) return;
    ending_ += Text("walk.StoreOfRow", Added({place, TypeOf(place, graph_), Operand::kPerRow}),
                    ", ", variable, ");\n");
  }

  std::string TotalOfRow(const Total& total, const std::string& values) {
    const std::string variable = NewName();
    for (const Place& place : total.places) StoreOfRow(variable, place);
    return Text("const auto ", variable, " = walk.Total<", NameOf(total.reducer), ">(", values,
                ");\n");
  }

  std::string TotalsOfLanes(const Total& total, size_t index) {
    const std::string lanes = NewName(), partials = Text("(walk, partials.at[", index, "]);\n");
    opening_ += Text("LaneTotals<", NameOf(total.reducer), ", Real, Walk> ", lanes, ";\n");
    if (stage_.walk != Walk::kColumns) {
      ending_ += Text(lanes, ".StoreSegments", partials);
      return lanes;
    }
    ending_ += "if (shape.HasWholeColumns()) {\n";
    for (const Place& place : total.places) {
      const Operand operand{place, TypeOf(place, graph_), Operand::kEach, true};
      ending_ += Text(lanes, ".Deliver", Added(operand, "", "walk, shape, "), ");\n");
    }
    ending_ += Text("} else {\n", lanes, ".StoreLanes", partials, "}\n");
    return lanes;
  }

  const Plan& plan_;
  const Graph& graph_;
  const std::vector<bool>& needs_memory_;
  Stage& stage_;
  const Tuning tuning_;
  std::string opening_, first_loads_, prefetches_, body_, ending_;
  /// What the kernel has loaded, or has worked out for a later pass.
  std::map<PlaceKey, Name> known_;
  int32 names_ = 0;
  /// Whether the present pass has one value for each of the stage's rows.
  bool is_narrow_ = false;
  bool reads_rows_ = false;
};

}  // namespace

std::vector<std::string> WriteKernels(const Plan& plan, const Graph& graph,
                                      const std::vector<bool>& needs_memory, Stage* stage) {
  const std::string common = Writer(plan, graph, needs_memory, stage).Source();
  std::vector<std::string> sources;
  for (int32 index = 0; index < stage->CountVariants(); ++index) {
    const Variant variant = Variant::Numbered(index);
    const char* kind =
        stage->walk == Walk::kTiles ? "kTile" : (variant.is_wide ? "kPartOfRow" : "kWholeRows");
    sources.push_back(Text("namespace kaldi::internal::fusion {\n",
                           "constexpr bool kIsPacked = ", variant.is_packed, ";\n",
                           "constexpr auto kKind = PatchKind::", kind, ";\n", common));
  }
  return sources;
}

}  // namespace kaldi::internal::fusion
