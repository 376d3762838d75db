#include "textflag.h"
#include "stubs.h"

// A stub is 10 bytes. DX carries a closure and R12 is scratch: neither holds
// an argument.
#define STUB(i) MOVL $(i), DX; JMP ·dispatch(SB)

TEXT ·stubs(SB), NOSPLIT|NOFRAME, $0-0
	STUBS

TEXT ·dispatch(SB), NOSPLIT|NOFRAME, $0-0
	LEAQ ·targets(SB), R12
	MOVQ (R12)(DX*8), DX
	MOVQ (DX), R12
	JMP  R12

TEXT ·stubAddress(SB), NOSPLIT, $0-16
	MOVQ  i+0(FP), AX
	IMULQ $10, AX
	LEAQ  ·stubs(SB), BX
	LEAQ  -10(BX)(AX*1), AX
	MOVQ  AX, ret+8(FP)
	RET
