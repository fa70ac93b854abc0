#include "cudamatrix/expr/graph.h"

#include <algorithm>

namespace kaldi::internal::fusion {
namespace {

template <class T>
void AppendBytes(const T* first, size_t count, std::string* bytes) {
  static_assert(std::has_unique_object_representations_v<T>);
  bytes->append(reinterpret_cast<const char*>(first), count * sizeof(T));
}

void CheckLimit(size_t count, size_t most, const char* what) {
  if (count > most) CUMATRIX_THROW << "one evaluation may have at most " << most << ' ' << what;
}

bool AreSameView(const View& a, const View& b) {
  return a.Data() == b.Data() && a.ItsType() == b.ItsType() && a.ItsShape() == b.ItsShape() &&
         a.Stride() == b.Stride();
}

}  // namespace

std::string Structure::Key() const {
  const size_t count = terms.size();
  std::string key;
  key.reserve(sizeof setting + sizeof count + count * sizeof(Term) +
              results.size() * sizeof(Result));
  AppendBytes(&setting, 1, &key);
  AppendBytes(&count, 1, &key);
  AppendBytes(terms.data(), count, &key);
  AppendBytes(results.data(), results.size(), &key);
  return key;
}

Graph::Graph() {
  constexpr size_t kUsual = 16;
  structure.terms.reserve(2 * kUsual);
  numbers.reserve(kUsual);
  inputs.reserve(kUsual / 2);
  shared_.reserve(kUsual);
  input_terms_.reserve(kUsual);
}

void Graph::Add(const Expr& value, const View& target, bool is_turned) {
  const Shape& shape = target.ItsShape();
  structure.results.push_back({is_turned ? shape.cols : shape.rows,
                               is_turned ? shape.rows : shape.cols, IndexOf(NodeOf(value)),
                               is_turned ? 1 : 0, static_cast<int32>(target.ItsType()), 0, 0});
  targets.push_back(target);
  CheckLimit(targets.size(), kMostArrays, "targets");
}

void Graph::Finish() {
  for (size_t fill = 0; fill < draws.size(); ++fill)
    structure.terms[draw_terms_[fill]].source = static_cast<int16>(fill);
  SurveyMemory();
  for (size_t t = 0; t < targets.size(); ++t) {
    const Layout target = LayoutOf(targets[t]);
    Result& result = structure.results[t];
    for (size_t other = 0; other < t; ++other)
      CheckSeparate("Evaluate", target, LayoutOf(targets[other]));
    for (size_t i = 0; i < inputs.size(); ++i) {
      const Layout input = LayoutOf(inputs[i]);
      if (!Overlap(target, input)) continue;
      (AreSameElements(target, input) ? result.same_inputs : result.overlapping_inputs) |= uint64{1}
                                                                                           << i;
    }
  }
}

void Graph::SurveyMemory() {
  std::optional<Layout> first;
  for (const std::vector<View>* views : {&targets, &inputs}) {
    for (const View& view : *views) {
      const Layout layout = LayoutOf(view);
      structure.setting.has_long_steps |= layout.rows > 1 && layout.stride >= kLongStep;
      if (first) CheckSameDevice("Evaluate", *first, layout);
      if (!first && layout.device != nullptr) first = layout;
    }
  }
  if (first && first->device->IsGpu()) device = first->device;
}

int16 Graph::IndexOf(const std::shared_ptr<const Node>& node) {
  if (node.use_count() == 1) return Append(*node);
  const auto found = std::ranges::find(shared_, node.get(), &std::pair<const Node*, int16>::first);
  if (found != shared_.end()) return found->second;
  const int16 index = Append(*node);
  shared_.emplace_back(node.get(), index);
  return index;
}

int16 Graph::Append(const Node& node) {
  Term term{node.shape.rows,
            node.shape.cols,
            node,
            0,
            {},
            node.is_open ? 1 : 0,
            static_cast<int32>(node.view.ItsType())};
  for (int i = 0; i < node.arity; ++i) term.arguments[i] = IndexOf(node.arguments[i]);
  const auto index = static_cast<int16>(structure.terms.size());
  if (node.op == Op::kNumber) {
    term.source = static_cast<int16>(numbers.size());
    numbers.push_back(node.number);
  } else if (node.op == Op::kArray) {
    for (size_t i = 0; i < inputs.size(); ++i) {
      if (AreSameView(inputs[i], node.view)) return input_terms_[i];
    }
    term.source = static_cast<int16>(inputs.size());
    inputs.push_back(node.view);
    input_terms_.push_back(index);
    CheckLimit(inputs.size(), kMostArrays, "operands");
  } else if (node.op == Op::kDraw) {
    const auto later = std::ranges::upper_bound(draws, node.turn, {}, &Node::turn);
    draw_terms_.insert(draw_terms_.begin() + (later - draws.begin()), index);
    draws.insert(later, &node);
    CheckLimit(draws.size(), kMostDraws, "draws");
  }
  structure.terms.push_back(term);
  CheckLimit(structure.terms.size(), kMostOperations, "operations and numbers");
  return index;
}

}  // namespace kaldi::internal::fusion
