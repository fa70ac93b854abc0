// Writes every common kind of table, reads each back in every way, and prints what it finds. It
// works in the current folder.
#include <fstream>
#include <iostream>

#include "base/kaldi-common.h"
#include "util/common-utils.h"

using namespace kaldi;

namespace {

void PrintFile(const char* name) {
  std::ifstream file(name, std::ios::binary);
  for (char c = 0; file.get(c);) {
    const bool is_plain = c == '\n' || (c >= ' ' && c <= '~');
    is_plain ? std::cout << c : std::cout << '<' << (c & 0xff) << '>';
  }
  std::cout << '\n';
}

template <class Holder, class Written = Holder>
void Show(const char* title, const typename Holder::T& first, const typename Holder::T& second) {
  for (const std::string mode : {"b", "t"}) {
    std::cout << "== " << title << ' ' << mode << '\n';
    TableWriter<Written> writer("ark,scp," + mode + ":t.ark,t.scp");
    writer.Write("a", first);
    writer.Write("b", second);
    writer.Close();
    PrintFile("t.ark");
    PrintFile("t.scp");
    writer.Open("ark,t:seen");
    for (const char* name : {"ark:t.ark", "scp,bg:t.scp", "ark,s,cs:cat t.ark |"}) {
      for (SequentialTableReader<Holder> table(name); !table.Done(); table.Next()) {
        writer.Write(table.Key(), table.Value());
      }
      RandomAccessTableReader<Holder> table(name);
      if (!table.HasKey("aa")) writer.Write("found", table.Value("b"));
    }
    writer.Close();
    PrintFile("seen");
  }
}

void ShowTables() {
  Matrix<float> matrix(2, 2);
  matrix(0, 1) = 0.5;
  matrix(1, 0) = -3;
  Vector<double> vector(2);
  vector(1) = 0.25;
  Show<BasicHolder<int32>>("int32", 7, -1);
  Show<BasicHolder<double>>("double", 0.5, -2);
  Show<BasicHolder<bool>>("bool", true, false);
  Show<BasicVectorHolder<int32>>("integers", {}, {1, -2, 3});
  Show<BasicVectorVectorHolder<int32>>("lists", {}, {{1, 2}, {}, {3}});
  Show<BasicPairVectorHolder<BaseFloat>>("pairs", {}, {{1, 0.5}, {3, 4}});
  Show<TokenHolder>("token", "x", "yz");
  Show<TokenVectorHolder>("tokens", {}, {"x", "yz"});
  Show<KaldiObjectHolder<Vector<double>>, KaldiObjectHolder<VectorBase<double>>>("vector", {},
                                                                                 vector);
  Show<KaldiObjectHolder<Matrix<float>>, KaldiObjectHolder<MatrixBase<float>>>("matrix", {},
                                                                               matrix);

  TokenWriter("ark:utt2spk").Write("utterance", "b");
  RandomAccessBaseFloatMatrixReaderMapped mapped("scp:t.scp", "ark:utt2spk");
  std::cout << mapped.HasKey("utterance") << mapped.Value("utterance");
  WriteKaldiObject(matrix, "| cat >m", true);
  ReadKaldiObject("m[1:1,:]", &matrix);
  std::cout << matrix << Int32Writer("").IsOpen() << Input().Open("absent") << '\n';
}

void ShowNames() {
  for (const char* name :
       {"", "-", "a", "a b", " a", "a ", "a|", "|a", "a|b", "a:12", "a:1x", "ark:a", "scp,p,o:a",
        "ark,s,cs,bg,t:a |", "ark,o,no:-", "ark,t,f:| a", "ark,nf,b:", "ark,scp:a,b", "ark:a "}) {
    std::string file, script;
    RspecifierOptions read;
    WspecifierOptions write;
    std::cout << '\'' << name << "' " << ClassifyRxfilename(name) << ClassifyWxfilename(name);
    if (const RspecifierType type = ClassifyRspecifier(name, &file, &read)) {
      std::cout << " reads " << type << " '" << file << "' " << read.once << read.sorted
                << read.called_sorted << read.permissive << read.background;
    }
    if (const WspecifierType type = ClassifyWspecifier(name, &file, &script, &write)) {
      std::cout << " writes " << type << " '" << file << "' '" << script << "' " << write.binary
                << write.flush << write.permissive;
    }
    std::cout << '\n';
  }
}

}  // namespace

int main() {
  try {
    ShowTables();
    ShowNames();
    return 0;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
