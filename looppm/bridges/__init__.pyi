from .bridge import Bridge as Bridge
from .bril import BrilBridge as BrilBridge
from .code import Block as Block
from .code import Body as Body
from .code import Constant as Constant
from .code import Effect as Effect
from .code import Operation as Operation
from .lifting import lift as lift
