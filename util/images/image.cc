#include "util/images/image.h"

#include <png.h>

#include <algorithm>
#include <ostream>

#include "base/basic-io.h"
#include "base/kaldi-error.h"

namespace kaldi::internal {

Image::Image(int64 width, int64 height, Colour background) : width_(width), height_(height) {
  if (std::max(width, height) > kMaxSide) {
    CUMATRIX_THROW << "the picture would be " << width << " x " << height
                   << " pixels, and the limit is " << kMaxSide << " a side";
  }
  pixels_.assign(width * height, background);
}

void Image::Fill(const Box& box, Colour colour) {
  for (int64 y = box.top; y < box.top + box.height; ++y) {
    std::fill_n(pixels_.begin() + y * width_ + box.left, box.width, colour);
  }
}

void Image::Print(int64 left, int64 top, std::string_view number, Colour colour) {
  // Five rows of three dots: an octal digit for each row.
  constexpr std::string_view kLetters = "0123456789.-+e";
  constexpr int kDots[] = {075557, 026227, 071747, 071717, 055711, 074717, 074757,
                           071122, 075757, 075717, 000002, 000700, 002720, 025743};
  for (const char letter : number) {
    const size_t known = kLetters.find(letter);
    for (int dot = 0; dot < 15 && known != std::string_view::npos; ++dot) {
      if ((kDots[known] >> (14 - dot) & 1) != 0)
        Fill({left + dot % 3 * 2, top + dot / 3 * 2, 2, 2}, colour);
    }
    left += kLetterWidth;
  }
}

void Image::WritePng(std::ostream& os) const {
  static_assert(sizeof(Colour) == 3);
  png_image header{};
  header.version = PNG_IMAGE_VERSION;
  header.width = width_;
  header.height = height_;
  header.format = PNG_FORMAT_RGB;
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(header);
  std::vector<char> bytes(size);
  if (png_image_write_to_memory(&header, bytes.data(), &size, 0, pixels_.data(), 0, nullptr) == 0) {
    CUMATRIX_THROW << "cannot make a PNG image: " << header.message;
  }
  CheckWritten(os.write(bytes.data(), static_cast<std::streamsize>(size)));
}

}  // namespace kaldi::internal
