package pyimports

import "context"

func follow(context.Context, Interpreter, Program) Result { return Result{} }
