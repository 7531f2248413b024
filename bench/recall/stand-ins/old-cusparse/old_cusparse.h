// Stands in for functions that cuSPARSE no longer has.
#pragma once
#include <cusparse.h>
#define STAND_IN_CSRMM(name, T)                                                \
  cusparseStatus_t name(cusparseHandle_t, cusparseOperation_t, int, int, int,  \
                        int, const T *, cusparseMatDescr_t, const T *,         \
                        const int *, const int *, const T *, int, const T *,   \
                        T *, int)
extern "C" {
STAND_IN_CSRMM(cusparseScsrmm, float);
STAND_IN_CSRMM(cusparseDcsrmm, double);
STAND_IN_CSRMM(cusparseCcsrmm, cuComplex);
STAND_IN_CSRMM(cusparseZcsrmm, cuDoubleComplex);
cusparseStatus_t cusparseScsrmm2(cusparseHandle_t, cusparseOperation_t,
                                 cusparseOperation_t, int, int, int, int,
                                 const float *, cusparseMatDescr_t,
                                 const float *, const int *, const int *,
                                 const float *, int, const float *, float *,
                                 int);
cusparseStatus_t cusparseSdense2csc(cusparseHandle_t, int, int,
                                    cusparseMatDescr_t, const float *, int,
                                    const int *, float *, int *, int *);
cusparseStatus_t cusparseScsc2dense(cusparseHandle_t, int, int,
                                    cusparseMatDescr_t, const float *,
                                    const int *, const int *, float *, int);
}
