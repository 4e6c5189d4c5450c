from backwind.cli import main

raise SystemExit(main())
