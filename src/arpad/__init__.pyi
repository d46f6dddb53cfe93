from .calculator import calc as calc
from .calculator import expected_score as expected_score
from .calculator import update as update
from .errors import ArpadError as ArpadError
from .errors import DataError as DataError
from .errors import ModelError as ModelError
from .errors import StateError as StateError
from .errors import UnknownNameError as UnknownNameError
from .matches.doubts import check as check
from .matches.table import Matches as Matches
from .models.catalogue import model as model
from .models.catalogue import presets as presets
from .models.catalogue import save_model as save_model
from .models.elo import Elo as Elo
from .ratings.forecasts import Prediction as Prediction
from .ratings.ratings import Ratings as Ratings
from .ratings.ratings import load as load
from .ratings.ratings import rate as rate
from .reading.read import read as read
from .sample import SAMPLE as SAMPLE

__version__: str
