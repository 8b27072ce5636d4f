"""A package, so that the browser, which holds this thread's event loop, closes before other tests need one."""
