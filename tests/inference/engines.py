import numpy as np

from inference.engine.ep import Engine


def restarted(engine):
    """Return an unfitted engine with the same tasks, workers, labels and gold."""
    cold, tasks = Engine(engine.model, engine.store.classes), engine.store.tasks
    cold.store.add_tasks(len(tasks), np.where(tasks["shared"], 0, tasks["choices"]))
    cold.store.add_workers(len(engine.store.workers))
    cold.store.tasks["gold"] = tasks["gold"]
    cold.store.load(*engine.store.unload())
    return cold
