"""Settings that keep the predictor's tests quick."""

BOOSTER = {"n_estimators": [10, 30], "learning_rate": [0.2], "max_depth": [3], "subsample": [0.8]}
SMALL = {
    "folds": 2,
    "augment_to": 200,
    "thresholds": [0.6],
    "grids": {
        "random_forest": {"n_estimators": [4, 8], "max_depth": [2, 5]},
        "mlp": {"hidden_units": [8], "learning_rate": [0.05]},
        "xgboost": BOOSTER,
        "lightgbm": BOOSTER,
    },
}
