// Kaldi's marks for the names that a Windows library exports. They mean nothing here.
#pragma once

#define KALDI_DLL
#define KALDI_UTIL_DLL
#define KALDI_CUMATRIX_DLL
