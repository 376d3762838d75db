#include "textflag.h"
#include "stubs.h"

// A stub is 8 bytes. R26 carries a closure and R16 is scratch: neither holds
// an argument.
#define STUB(i) MOVZ $(i), R26; JMP ·dispatch(SB)

TEXT ·stubs(SB), NOSPLIT|NOFRAME, $0-0
	STUBS

TEXT ·dispatch(SB), NOSPLIT|NOFRAME, $0-0
	MOVD $·targets(SB), R16
	MOVD (R16)(R26<<3), R26
	MOVD (R26), R16
	JMP  (R16)

TEXT ·stubAddress(SB), NOSPLIT, $0-16
	MOVD i+0(FP), R0
	SUB  $1, R0
	MOVD $·stubs(SB), R1
	ADD  R0<<3, R1, R0
	MOVD R0, ret+8(FP)
	RET
